"""Exporters for an engine: C and Rust declarations, and packs."""
