"""The SPIR-V front end: a module of SPIR-V 1.0 to 1.6 to IR."""
