"""Read `*.test.toml` files into scenarios. `docs/testing.md` has the format."""
