"""HLSL: `reader` is the front end, and `writer` the back end."""
