"""Transforms that make a shader report on its own run, through one debug buffer.

They change a copy of the source's IR, which any back end can then translate. No build runs them.
Make a `DebugBuffer`, run the transforms, and call its `install` last. `count_coverage` goes first,
so that it counts only the source's own statements.
"""
