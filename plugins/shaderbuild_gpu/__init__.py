"""Runners that execute shaders on a device."""
