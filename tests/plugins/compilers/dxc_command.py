"""A stand-in for the `dxc` executable: `dxc_command.py LIBRARY [dxc's arguments] FILE`.

As the real one does, it reads the input file, hands every argument to the library, prints the
messages on stderr and writes the file that `-Fo` names.
"""

import sys
from pathlib import Path

from shaderbuild_compilers.dxc.library import Library

library, *arguments, source = sys.argv[1:]
binary, log = Library(Path(library)).run(Path(source).read_bytes(), arguments)
sys.stderr.buffer.write(log.encode())
if binary is None:
    sys.exit(5)
Path(arguments[arguments.index("-Fo") + 1]).write_bytes(binary)
