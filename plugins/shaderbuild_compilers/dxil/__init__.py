"""Read a reflection from DXIL."""
