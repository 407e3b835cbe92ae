import shaderbuild
from shaderbuild.plugin import Exporter


def make_index(result, options):
    lines = [f"{each.source} {each.entry_point} {each.target}\n" for each in result.artifacts]
    return {"lists/index.txt": "".join(lines).encode()}


@shaderbuild.hookimpl
def shaderbuild_exporters():
    return [Exporter("index", make_index)]
