"""Built-in functions in terms of others. Each takes a function's body and its parameters."""
