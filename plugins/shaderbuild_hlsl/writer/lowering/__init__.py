"""HLSL's registers, buffers, atomics and lanes, which several transforms use."""
