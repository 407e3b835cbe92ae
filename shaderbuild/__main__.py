"""`python -m shaderbuild`."""

import sys

from shaderbuild.cli import main

if __name__ == "__main__":
    sys.exit(main())
