"""Check that a module keeps the IR's rules. `structure` is the way in."""
