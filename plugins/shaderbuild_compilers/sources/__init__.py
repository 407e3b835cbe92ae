"""The front ends for HLSL and GLSL, which hand a compiler's SPIR-V to the SPIR-V front end."""
