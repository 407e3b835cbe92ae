"""The walks that the transforms share: searches, a rewriter of operations, and integer ranges."""
