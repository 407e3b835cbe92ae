"""The content-addressed store, the cache entries in it, and the keys that lead to them."""
