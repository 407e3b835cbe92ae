"""Turn each external texture into two planes and a block of parameters.

The variable `video` becomes a `texture_2d<f32>`, the first plane, at the same binding. Beside it
come `video_plane1` and the uniform buffer `video_params`, with the same group, no binding, and
the first plane as `part_of`, for the back end to place. A function's parameter becomes
three in the same way.

A read maps its coordinates into the planes, and stays half a texel inside the visible rectangle.
It takes RGBA from one plane, or Y and UV from two, and may then convert the colour space.
`docs/transforms.md` gives the parameters' layout and meaning.

`textureSampleBaseClampToEdge` is there for these textures, and is polyfilled for plain ones too.
"""

from __future__ import annotations

from typing import Final, final

from shaderbuild import ir
from shaderbuild.lowering import Lowering, part_at, recast
from shaderbuild.plugin import Context

_VEC2: Final = ir.vector(ir.F32, 2)
_VEC3: Final = ir.vector(ir.F32, 3)
_VEC4: Final = ir.vector(ir.F32, 4)
_SIZE: Final = ir.vector(ir.U32, 2)
_PLANE: Final = ir.texture("sampled", "2d", ir.F32)
_TRANSFER: Final = ir.Struct("TransferFunction", [ir.Member(name, ir.F32) for name in "gabcdef"])
_PARAMS: Final = ir.Struct(
    "ExternalTextureParams",
    [
        ir.Member("yuv_to_rgb", ir.matrix(ir.F32, 3, 4)),
        ir.Member("gamut", ir.matrix(ir.F32, 3, 3)),
        ir.Member("decode", _TRANSFER, align=16, size=32),
        ir.Member("encode", _TRANSFER, align=16, size=32),
        ir.Member("transform", ir.matrix(ir.F32, 3, 2)),
        ir.Member("size", _SIZE),
        ir.Member("planes", ir.U32),
        ir.Member("convert", ir.U32),
    ],
)


def run(module: ir.Module, context: Context) -> None:
    if not module.library and not any(each.space == "handle" for each in module.variables):
        return
    planes = _Planes(module)
    variables: list[ir.Variable] = []
    for variable in module.variables:
        if not _is_external(variable):
            variables.append(variable)
            continue
        first = variable.remade("handle", _PLANE, variable.access)
        second = ir.Variable(variable.name + "_plane1", "handle", _PLANE, "read", variable.pos)
        params = ir.Variable(variable.name + "_params", "uniform", _PARAMS, "read", variable.pos)
        for hidden in [second, params]:
            hidden.group, hidden.part_of = variable.group, first
        variables += [first, second, params]
        planes.parts[variable] = [first, second, ir.Load(params)]
    module.variables = variables
    planes.run()


def _is_external(node: ir.Expr) -> bool:
    return isinstance(node.type, ir.Texture) and node.type.kind == "external"


def _member(struct: ir.Expr, name: str) -> ir.Expr:
    assert isinstance(struct.type, ir.Struct)
    return part_at(struct, ir.u32(struct.type.indices[name]))


def _size(plane: ir.Expr) -> ir.Expr:
    return ir.convert(ir.builtin("textureDimensions", plane), ir.F32)


def _mapped(params: ir.Expr, point: ir.Expr) -> ir.Expr:
    extended = ir.Construct(_VEC3, [point, ir.constant(ir.F32, 1)])
    return ir.binary("*", _member(params, "transform"), extended)


def _sample_inside(
    plane: ir.Expr, sampler: ir.Expr, uv: ir.Expr, low: ir.Expr, high: ir.Expr
) -> ir.Expr:
    inside = ir.builtin("clamp", uv, low, high)
    return ir.builtin("textureSampleLevel", plane, sampler, inside, ir.constant(ir.F32, 0))


def _sample_base(out: ir.Writer, plane: ir.Expr, sampler: ir.Expr, uv: ir.Expr) -> ir.Expr:
    half = out.let("half_texel", ir.binary("/", 0.5, _size(plane)))
    return _sample_inside(plane, sampler, uv, half, ir.binary("-", 1.0, half))


def _sample_plane(
    out: ir.Writer, plane: ir.Expr, sampler: ir.Expr, uv: ir.Expr, params: ir.Expr
) -> ir.Expr:
    start = out.let("start", ir.part(_member(params, "transform"), 2))
    end = out.let("end", _mapped(params, ir.constant(_VEC2, 1)))
    half = out.let("half_texel", ir.binary("/", 0.5, _size(plane)))
    low = out.let("low", ir.binary("+", ir.builtin("min", start, end), half))
    high = out.let("high", ir.binary("-", ir.builtin("max", start, end), half))
    return _sample_inside(plane, sampler, uv, low, high)


def _load_plane(out: ir.Writer, plane: ir.Expr, uv: ir.Expr) -> ir.Expr:
    size = out.let("size", ir.builtin("textureDimensions", plane))
    texel = ir.convert(ir.binary("*", uv, ir.convert(size, ir.F32)), ir.U32)
    return ir.builtin("textureLoad", plane, ir.builtin("min", texel, ir.binary("-", size, 1)), 0)


def _transfer(out: ir.Writer, colour: ir.Expr, curve: ir.Expr) -> ir.Expr:
    g, a, b, c, d, e, f = [ir.part(curve, index) for index in range(7)]
    x = out.let("x", ir.builtin("abs", colour))
    power = ir.builtin("pow", ir.binary("+", ir.binary("*", a, x), b), ir.splat(g, 3))
    high = out.let("high", ir.binary("+", power, e))
    low = out.let("low", ir.binary("+", ir.binary("*", c, x), f))
    magnitude = ir.builtin("select", high, low, ir.binary("<", x, ir.splat(d, 3)))
    return ir.builtin("select", magnitude, ir.Unary("-", magnitude), ir.binary("<", colour, 0.0))


@final
class _Planes(Lowering):
    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, ir.traits.HANDLE)
        self.parts: dict[ir.Expr, list[ir.Expr]] = {}
        self.readers: dict[bool, ir.Function] = {}

    def begin_function(self, function: ir.Function) -> bool:
        for index in range(len(function.parameters) - 1, -1, -1):
            old = function.parameters[index]
            if _is_external(old):
                made = _parameters(old.name)
                function.parameters[index : index + 1] = made
                self.parts[old] = list(made)
        return super().begin_function(function)

    def leave(self, node: ir.Expr) -> ir.Expr:
        if isinstance(node, ir.Call) and self.parts:
            return ir.Call(node.function, self._spread(node.arguments), node.pos)
        if not isinstance(node, ir.Builtin) or not node.overload.traits & ir.traits.TEXTURE:
            return node
        first = node.arguments[0]
        if first in self.parts:
            if node.name == "textureDimensions":
                return _member(self.parts[first][2], "size")
            arguments, loads = self._spread(node.arguments), node.name == "textureLoad"
            if loads:
                arguments[-1] = recast(arguments[-1], ir.U32)
            if loads not in self.readers:
                self.readers[loads] = self._reader(loads)
            return ir.Call(self.readers[loads], arguments, node.pos)
        if node.name == "textureSampleBaseClampToEdge":
            named = {"t": first, "s": node.arguments[1], "uv": node.arguments[2]}
            return self.call("sample_clamped_to_edge", named, _sample_base, node.pos)
        return node

    def _spread(self, arguments: list[ir.Expr]) -> list[ir.Expr]:
        return [part for each in arguments for part in self.parts.get(each, [each])]

    def _reader(self, loads: bool) -> ir.Function:
        parameters = _parameters("t")
        params, sampler = parameters[2], ir.Parameter("s", ir.SAMPLER)
        coords = ir.Parameter("coords", _SIZE if loads else _VEC2)
        parameters += [coords] if loads else [sampler, coords]
        function = ir.Function("load_external" if loads else "sample_external", parameters, _VEC4)
        out = ir.Writer(function.body)
        point: ir.Expr = coords
        if loads:
            size = _member(params, "size")
            texel = ir.convert(ir.builtin("min", coords, ir.binary("-", size, 1)), ir.F32)
            point = ir.binary("/", ir.binary("+", texel, 0.5), ir.convert(size, ir.F32))
        uv = out.let("uv", _mapped(params, point))
        reads: list[ir.Expr] = []
        for plane in parameters[:2]:
            if loads:
                reads.append(self.call("load_plane", {"plane": plane, "uv": uv}, _load_plane, -1))
            else:
                named = {"plane": plane, "s": sampler, "uv": uv, "params": params}
                reads.append(self.call("sample_plane", dict(named), _sample_plane, -1))
        self._write_colour(out, params, reads[0], reads[1])
        self.module.functions.append(function)
        return function

    def _write_colour(
        self, out: ir.Writer, params: ir.Expr, first: ir.Expr, second: ir.Expr
    ) -> None:
        colour, one = out.var("colour", _VEC4, first), ir.constant(ir.F32, 1)
        yuv = ir.Construct(_VEC4, [ir.Load(ir.part(colour, 0)), ir.Swizzle(second, "xy"), one])
        rgb = ir.binary("*", yuv, _member(params, "yuv_to_rgb"))
        two_planes = out.if_(ir.binary(">", _member(params, "planes"), 1))
        two_planes.store(colour, ir.Construct(_VEC4, [rgb, one]))

        converts = out.if_(ir.binary("!=", _member(params, "convert"), 0))
        decoded = self._transferred(ir.Swizzle(ir.Load(colour), "xyz"), _member(params, "decode"))
        linear = converts.let("linear_rgb", ir.binary("*", _member(params, "gamut"), decoded))
        encoded = self._transferred(linear, _member(params, "encode"))
        converts.store(colour, ir.Construct(_VEC4, [encoded, ir.Load(ir.part(colour, 3))]))
        out.return_(ir.Load(colour))

    def _transferred(self, colour: ir.Expr, curve: ir.Expr) -> ir.Expr:
        return self.call("apply_transfer", {"colour": colour, "curve": curve}, _transfer, -1)


def _parameters(name: str) -> list[ir.Parameter]:
    return [
        ir.Parameter(name, _PLANE),
        ir.Parameter(name + "_plane1", _PLANE),
        ir.Parameter(name + "_params", _PARAMS),
    ]
