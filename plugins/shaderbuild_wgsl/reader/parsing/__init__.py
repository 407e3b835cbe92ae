"""Source text to syntax tree: `scanner`, then `expressions`, `statements` and `declarations`."""
