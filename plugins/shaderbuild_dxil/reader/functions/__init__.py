"""Basic blocks to structured statements."""
