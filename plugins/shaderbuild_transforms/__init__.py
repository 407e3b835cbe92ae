"""Transforms that more than one back end uses, one a file."""
