"""From source to generated text: plugin discovery, transform order, translation, reflection."""
