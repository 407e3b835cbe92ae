"""The DXIL front end: a container in, IR out."""
