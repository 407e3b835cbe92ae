"""Hot reload: build on each save, and tell a running game."""
