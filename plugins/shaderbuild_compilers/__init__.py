"""Native shader compilers."""
