"""Print IR that the transforms have legalized. `module` is the way in."""
