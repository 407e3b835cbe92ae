"""Runs WGSL as it was written, as the reference: on wgpu, and on Dawn through the same API."""
