"""Runs WGSL as it was written on wgpu, as the reference."""
