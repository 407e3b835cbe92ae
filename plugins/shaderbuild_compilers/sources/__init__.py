"""What the front ends that run a compiler share."""
