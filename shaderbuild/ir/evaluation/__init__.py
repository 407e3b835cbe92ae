"""Constant evaluation, by WGSL's rules. `folding` is the way in."""
