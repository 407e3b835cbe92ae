"""Register the DXIL front end."""

from shaderbuild import hookimpl
from shaderbuild.plugin import FrontEnd, lazy


@hookimpl
def shaderbuild_front_ends() -> list[FrontEnd]:
    read = lazy(f"{__package__}.reader.read", "read")
    return [FrontEnd("dxil", read, suffixes=[".dxil"], binary=True, magic=b"DXBC")]
