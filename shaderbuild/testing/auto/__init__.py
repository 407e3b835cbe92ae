"""`test --auto`: tests made from reflection alone. `docs/auto.md` describes them."""
