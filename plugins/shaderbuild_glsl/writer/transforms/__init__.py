"""The transforms that only GLSL needs, one a file. `pipeline` puts them in order."""
