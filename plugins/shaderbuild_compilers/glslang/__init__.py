"""glslang: it validates GLSL, and compiles Vulkan GLSL to SPIR-V."""
