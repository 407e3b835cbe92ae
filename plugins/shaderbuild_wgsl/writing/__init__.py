"""The WGSL back end. `printer` is the way in."""
