"""Integer ranges, by which a transform leaves out a check that cannot fail."""
