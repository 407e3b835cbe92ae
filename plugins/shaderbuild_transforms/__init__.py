"""Transforms that know no one target language, one a file."""
