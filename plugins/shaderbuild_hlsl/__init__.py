"""The HLSL back end: its own transforms, then a printer."""
