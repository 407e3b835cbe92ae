"""Microsoft's DirectX Shader Compiler: HLSL to DXIL and to SPIR-V."""
