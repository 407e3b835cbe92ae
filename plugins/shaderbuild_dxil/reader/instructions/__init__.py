"""One family of instructions a file, each with the meaning that Direct3D gives it."""
