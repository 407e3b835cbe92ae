"""The forms in which a buffer can keep its source layout."""
