"""WESL: join the files that a source imports, for one set of features. See `linker`."""
