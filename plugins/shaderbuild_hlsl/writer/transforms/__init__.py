"""The transforms that only HLSL needs, one a file. `pipeline` puts them in order."""
