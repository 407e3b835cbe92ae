"""WGSL's typing rules, over IR types and values. Nothing here walks the syntax tree."""
