"""One transform a module, each with a function `run`. `hooks` puts them in order."""
