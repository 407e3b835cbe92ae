"""The instructions inside a block, one family a file."""
