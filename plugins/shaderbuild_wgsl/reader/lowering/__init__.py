"""Check the syntax tree and turn it into IR, in one pass. `module` is the way in."""
