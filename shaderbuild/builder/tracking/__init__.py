"""What a build saw of its files, and whether that still holds."""
