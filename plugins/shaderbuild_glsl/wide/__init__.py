"""Transforms for what only a wide module holds: SPIR-V's stages and operations."""
