"""The front end. `read` is the way in."""
