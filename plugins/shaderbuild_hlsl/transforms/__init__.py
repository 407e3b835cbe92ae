"""The transforms that only HLSL needs, one a file. `hooks` puts them in order."""
