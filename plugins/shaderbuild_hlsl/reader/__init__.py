"""The front end, which has DXC compile the source. `read` is the way in."""
