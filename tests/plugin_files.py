"""Write local plugins for a test, and load them beside the toy language."""

from pathlib import Path
from textwrap import dedent

from shaderbuild.pipeline.host import Host

TOY_LANGUAGE = Path(__file__).with_name("toy_language.py")


def write_plugin(path, body="", **parts):
    """A module with `body`, and for each of `parts` a hook that returns that expression."""
    text = "from shaderbuild import hookimpl\nfrom shaderbuild.plugin import *\n" + dedent(body)
    for hook, expression in parts.items():
        text += f"\n@hookimpl\ndef shaderbuild_{hook}():\n    return {expression}\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def host_with(folder, body="", **parts):
    """The installed plugins, the toy language, and one more named `extra`."""
    return Host([TOY_LANGUAGE, write_plugin(folder / "extra.py", body, **parts)])
