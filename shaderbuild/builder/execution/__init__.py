"""Plan the work that the cache leaves, and run it on workers."""
