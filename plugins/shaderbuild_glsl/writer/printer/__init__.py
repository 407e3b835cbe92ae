"""Print IR that the transforms have lowered."""
