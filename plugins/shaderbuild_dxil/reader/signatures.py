"""Signatures as input and output variables.

Each row of an element is a variable with its semantic for a name, as `TEXCOORD3`. Locations count
the rows in the order of declaration, as for an HLSL source. An output that the shader may leave
unwritten starts as the undefined value.
"""

from __future__ import annotations

from typing import Any, Final, final

from shaderbuild import ir
from shaderbuild.lowering import component
from shaderbuild_compilers.dxil import enums
from shaderbuild_dxil.reader.bitcode.values import BasicBlock
from shaderbuild_dxil.reader.errors import malformed, unsupported
from shaderbuild_dxil.reader.functions.code import Code
from shaderbuild_dxil.reader.opcodes import arguments_of, operation_of

# By DXIL's SemanticKind.
_DEPTH_MODES: Final = {18: "less", 19: "greater"}


@final
class Element:
    """`places` has the place of each component, row by row. A row's variable is in `rows`."""

    def __init__(self, record: list[Any], has_16bit_types: bool) -> None:
        self.id: Final = int(record[0])
        self.semantic: Final = str(record[1])
        self.kind: Final = int(record[3])
        self.indices: Final = [int(each) for each in record[4]]
        self.interpolation, self.sampling = enums.INTERPOLATIONS.get(record[5], ("", ""))
        self.width: Final = int(record[7])
        if not 0 < self.width <= 4 or not 0 < len(self.indices) <= 32:
            raise malformed(f"'{self.semantic}' does not fit a signature")
        if self.kind and self.kind != enums.TARGET and self.kind not in enums.BUILTINS:
            raise unsupported(f"the system value '{self.semantic}'")
        self.builtin: Final = enums.BUILTINS.get(self.kind, "")
        self.scalar: Final = enums.component_type(record[2], has_16bit_types)
        self.rows: Final[list[ir.Variable]] = []
        self.places: Final[list[list[ir.Expr]]] = []


def declare_signatures(code: Code, blocks: list[BasicBlock]) -> None:
    properties = code.properties
    for record in properties.inputs:
        code.inputs[record[0]] = Element(record, properties.has_16bit_types)
    for record in properties.outputs:
        code.outputs[record[0]] = Element(record, properties.has_16bit_types)
    fetches = [each for each in code.instructions if operation_of(each) == "AttributeAtVertex"]
    per_vertex = {arguments_of(each)[0].integer() for each in fetches}
    _declare_side(code, "input", list(code.inputs.values()), per_vertex)
    _declare_side(code, "output", list(code.outputs.values()), set())
    written = _surely_written(blocks)
    for element in code.outputs.values():
        for row, places in enumerate(element.places):
            for column, place in enumerate(places):
                if (element.id, row, column) not in written:
                    scalar = ir.scalar_of(ir.store_of(place.type))
                    code.prologue.store(place, code.undefined(scalar))
        if element.kind in _DEPTH_MODES:
            code.entry.modes["depth"] = _DEPTH_MODES[element.kind]
    if any(
        each.sampling == "sample" or each.builtin == "sample_index" for each in code.inputs.values()
    ):
        # Declaring such an input makes the shader run for each sample, whether it is read or not.
        code.prologue.var("sample", ir.U32, ir.Load(code.builtin_input("sample_index", ir.U32)))


def _declare_side(code: Code, space: str, elements: list[Element], per_vertex: set[int]) -> None:
    location = 0
    for element in elements:
        if element.builtin.endswith("distances"):
            if not element.places:
                _declare_distances(code, space, [e for e in elements if e.kind == element.kind])
        elif element.builtin:
            _declare_builtin(code, space, element)
        else:
            for index in element.indices:
                place = index if element.kind == enums.TARGET else location
                _declare_row(code, space, element, index, place, element.id in per_vertex)
                location += 1


def _declare_row(
    code: Code, space: str, element: Element, index: int, location: int, is_per_vertex: bool
) -> None:
    type = ir.shaped(element.scalar, element.width)
    io = ir.Interface(location=location)
    if (space == "input") == (code.entry.stage == "fragment") and not is_per_vertex:
        interpolation = element.interpolation if element.scalar.is_float else "flat"
        io = ir.Interface(location=location, interpolation=interpolation, sampling=element.sampling)
    name = f"{element.semantic}{index}"
    variable = code.stage_variable(name, space, ir.array(type, 3) if is_per_vertex else type, io)
    element.rows.append(variable)
    if is_per_vertex:
        variable.decorations = {"per_vertex": True}
    _add_places(element, ir.part(variable, 0) if is_per_vertex else variable)
    # The other stage may expect it, whatever this one does with it.
    code.prologue.evaluate(variable)


def _declare_builtin(code: Code, space: str, element: Element) -> None:
    name = element.builtin
    type: ir.Type = (
        ir.F32 if name == "frag_depth" else ir.BOOL if name == "front_facing" else ir.U32
    )
    if name == "position" or name == "bary_coord":
        type = ir.vector(ir.F32, 4 if name == "position" else 3)
    if name == "bary_coord" and element.interpolation == "linear":
        name = "bary_coord_no_persp"
    elif name == "shading_rate" and space == "output":
        name = "primitive_shading_rate"
    elif name == "sample_mask":
        type = ir.array(ir.U32, 1)
    if space == "input":
        variable = code.builtin_input(name, type)
    else:
        variable = code.stage_variable(name, space, type, ir.Interface(builtin=name))
    element.rows.append(variable)
    _add_places(element, ir.part(variable, 0) if name == "sample_mask" else variable)


def _declare_distances(code: Code, space: str, elements: list[Element]) -> None:
    """All the clip distances, or all the cull distances, are one array."""
    name, count = elements[0].builtin, sum([len(e.indices) * e.width for e in elements])
    variable = code.stage_variable(name, space, ir.array(ir.F32, count), ir.Interface(builtin=name))
    first = 0
    for _, number in sorted([(each.indices[0], at) for at, each in enumerate(elements)]):
        element = elements[number]
        for _ in element.indices:
            element.places.append([ir.part(variable, first + n) for n in range(element.width)])
            first += element.width


def _add_places(element: Element, row: ir.Expr) -> None:
    width = ir.store_of(row.type).width
    element.places.append([row] if width == 1 else [component(row, n) for n in range(width)])


def _surely_written(blocks: list[BasicBlock]) -> set[tuple[int, int, int]]:
    """The outputs that are stored in the first block, or in the only one that returns."""
    last = [block for block in blocks if not block.successors()]
    written: set[tuple[int, int, int]] = set()
    for block in blocks[:1] + (last if len(last) == 1 else []):
        for instruction in block.instructions:
            if operation_of(instruction) == "StoreOutput":
                id, row, column = arguments_of(instruction)[:3]
                if row.op == "number" or row.op == "zero":
                    written.add((id.integer(), row.integer(), column.integer()))
    return written
