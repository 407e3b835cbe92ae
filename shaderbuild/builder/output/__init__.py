"""The public files of an output folder: the manifest and the exports."""
