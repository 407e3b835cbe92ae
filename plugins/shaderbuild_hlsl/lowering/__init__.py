"""What several transforms are built from."""
