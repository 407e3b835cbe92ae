"""LLVM 3.7 bitcode, as far as DXIL uses it."""
