"""Read `*.test.toml` files into scenarios. `docs/test-files.md` has the format."""
