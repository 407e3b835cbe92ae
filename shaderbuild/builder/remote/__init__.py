"""Other machines: the shared cache, and the workers of a Dask cluster."""
