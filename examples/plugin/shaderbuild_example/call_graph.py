"""Print which functions an entry point calls, and which resources they use, for Graphviz."""

from shaderbuild import ir
from shaderbuild.plugin import Context, Printed

KEYWORDS = {"digraph", "edge", "graph", "node", "strict", "subgraph"}


def print_call_graph(module: ir.Module, context: Context) -> Printed:
    namer = ir.Namer(KEYWORDS)
    entry = module.entry_points[0].function
    name = namer.name(entry, entry.name)
    lines: list[str] = []
    for function in module.functions:
        user = namer.name(function, function.name)
        for node in ir.nodes_in(function.body, ir.traits.CALL | ir.traits.GLOBAL):
            if isinstance(node, ir.Call):
                lines.append(f"  {user} -> {namer.name(node.function, node.function.name)};")
            elif isinstance(node, ir.Variable) and node.binding >= 0:
                lines.append(f"  {user} -> {namer.name(node, node.name)} [style=dashed];")
    return Printed("\n".join([f"digraph {name} {{", *dict.fromkeys(lines), "}\n"]), name)
