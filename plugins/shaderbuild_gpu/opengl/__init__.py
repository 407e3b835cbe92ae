"""Compiles, links and runs GLSL on an OpenGL or OpenGL ES driver, headless, through EGL."""
