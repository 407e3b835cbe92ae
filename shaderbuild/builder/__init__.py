"""From a config to an output tree: planning, the cache, the store, the manifest, watching.

This file imports nothing, so that a build with nothing to do loads only what it needs.
"""
