"""The GLSL back end: transforms that lower IR for one GLSL version, and a printer."""
