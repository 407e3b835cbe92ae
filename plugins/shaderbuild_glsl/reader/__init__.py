"""The front end, which has glslang compile the source. `read` is the way in."""
