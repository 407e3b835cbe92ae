"""A shader as a tree that WGSL, GLSL and HLSL can all spell, and the operations that it may use.

A value is a number, a bool, or a list of parts. A matrix's parts are `m[0]`, `m[1]` and so on.
"""

import math
import operator
from collections import namedtuple
from dataclasses import dataclass, field
from functools import cache

from integer_rules import operate


@dataclass(frozen=True, eq=False)
class Type:
    """`kind` is a scalar's name, "vector", "matrix", "array" or "struct"."""

    kind: str
    parts: tuple = ()
    name: str = ""

    @property
    def scalar(self):
        return self.parts[0].scalar if self.parts else self

    @property
    def is_aggregate(self):
        return self.kind in ("array", "struct")


F32, I32, U32, BOOL = map(Type, ["f32", "i32", "u32", "bool"])


@cache
def repeated(kind, element, count):
    return Type(kind, (element,) * count)


def vector(scalar, count):
    return repeated("vector", scalar, count) if count > 1 else scalar


def matrix(columns, rows):
    return repeated("matrix", vector(F32, rows), columns)


def width(type):
    return len(type.parts) or 1


@cache
def inside(type):
    """The type and all that it holds."""
    return frozenset([type]).union(*map(inside, type.parts))


@cache
def scalar_count(type):
    return sum(map(scalar_count, type.parts)) or 1


class Node:
    """An expression, or with no `type` a statement."""

    def __init__(self, kind, type=None, parts=(), detail=None):
        self.kind, self.type, self.parts, self.detail = kind, type, list(parts), detail

    def become(self, other):
        vars(self).update(vars(other), parts=list(other.parts))


Parameter = namedtuple("Parameter", "name type mode space")
"""`mode` is "in", "out" or "inout". `space` is that of the WGSL pointer."""
Function = namedtuple("Function", "name parameters result body is_pure")
Global = namedtuple("Global", "name space type value")
"""`value` is a buffer's content, or the Node that initialises a variable, or None."""


@dataclass
class Shader:
    """Each of `lanes` invocations or pixels runs `phases`, with a barrier between them.

    `lane` is a private variable that holds its number. `lane_from` names the input that gives it.
    """

    language: str
    stage: str
    lanes: int
    lane_from: str = "index"
    structs: list = field(default_factory=list)
    row_major: set = field(default_factory=set)
    """Of GLSL's blocks by name, and of HLSL's members as (struct, index)."""
    globals: list = field(default_factory=list)
    functions: list = field(default_factory=list)
    phases: list = field(default_factory=list)


Operation = namedtuple("Operation", "run wgsl glsl hlsl by_component")
"""In a spelling, `{T}` is the result's type. One that goes by component takes a scalar's name."""


def _each(run, wgsl, glsl=None, hlsl=None):
    return Operation(run, wgsl, glsl or wgsl, hlsl or glsl or wgsl, True)


def _whole(run, wgsl, glsl=None, hlsl=None):
    return Operation(run, wgsl, glsl or wgsl, hlsl or glsl or wgsl, False)


def _plain(function, *spellings):
    return _each(lambda _, *values: function(*values), *spellings)


def _integer(name, *spellings):
    return _each(lambda type, *values: operate(name, type, *values), *spellings)


def _dot(a, b):
    return sum(map(operator.mul, a, b))


def _transposed(columns):
    return [list(row) for row in zip(*columns, strict=True)]


def _applied(columns, values):
    return [_dot(row, values) for row in _transposed(columns)]


def _cross(a, b):
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def texel(texture, x, y, layer=0, level=0):
    """What the texture of that number holds. A 16-bit float has each exactly."""
    return [texture + x + 4 * y + 16 * layer + 32 * level + 7 * channel for channel in range(4)]


def _gathered(at, _):
    corners = [(min(at[0] + x, 3), min(at[1] + y, 3)) for x, y in [(0, 1), (1, 1), (1, 0), (0, 0)]]
    return [texel(0, x, y)[1] for x, y in corners]


_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
COMPARISONS = {
    "<": (operator.lt, "lessThan"),
    "<=": (operator.le, "lessThanEqual"),
    ">": (operator.gt, "greaterThan"),
    "==": (operator.eq, "equal"),
    "!=": (operator.ne, "notEqual"),
}
_PRODUCT = ["({0} * {1})", None, "mul({1}, {0})"]
_CENTRE = ["(vec2f({0}) + 0.5) * 0.25", "(vec2({0}) + 0.5) * 0.25", "(float2({0}) + 0.5) * 0.25"]
_WGSL, _GLSL, _HLSL = _CENTRE

OPERATIONS = {
    **{op: _plain(run, f"({{0}} {op} {{1}})") for op, run in _ARITHMETIC.items()},
    **{op: _integer(op, f"({{0}} {op} {{1}})") for op in [*"/%&|^", ">>"]},
    **{op: _plain(run, f"({{0}} {op} {{1}})") for op, (run, _) in COMPARISONS.items()},
    **{
        word: _plain(run, f"({{0}} {op} {{1}})", f"{word}({{0}}, {{1}})", f"({{0}} {op} {{1}})")
        for op, (run, word) in COMPARISONS.items()
    },
    "<<": _plain(operator.lshift, "({0} << {1})"),
    "&&": _plain(operator.and_, "({0} && {1})"),
    "||": _plain(operator.or_, "({0} || {1})"),
    "!": _plain(operator.not_, "(!{0})"),
    "~": _integer("~", "(~{0})"),
    "negate": _plain(operator.neg, "(-{0})"),
    "convert": _each(
        lambda type, x: bool(x) if type == "bool" else int(x), "{T}({0})", None, "(({T}){0})"
    ),
    "?": _plain(lambda c, t, f: t if c else f, "select({2}, {1}, {0})", "({0} ? {1} : {2})"),
    "select": _plain(
        lambda c, t, f: t if c else f,
        *["select({2}, {1}, {0})", "mix({2}, {1}, {0})", "select({0}, {1}, {2})"],
    ),
    "abs": _plain(abs, "abs({0})"),
    "min": _plain(min, "min({0}, {1})"),
    "max": _plain(max, "max({0}, {1})"),
    "clamp": _plain(lambda x, low, high: min(max(x, low), high), "clamp({0}, {1}, {2})"),
    "sign": _plain(lambda x: (x > 0) - (x < 0), "sign({0})", None, "(({T})sign({0}))"),
    "step": _plain(lambda edge, x: int(x >= edge), "step({0}, {1})"),
    "floor": _plain(lambda x: x // 4, "floor({0} * 0.25)"),
    "trunc": _plain(lambda x: math.trunc(x / 4), "trunc({0} * 0.25)"),
    "round": _plain(
        lambda x: round(x / 2), "round({0} * 0.5)", "roundEven({0} * 0.5)", "round({0} * 0.5)"
    ),
    # DXC's DXIL is wrong for a negative constant.
    "fract": _plain(
        lambda x: x % 4, "(fract({0} * 0.25) * 4.0)", None, "(frac({0} * 0.25 + 256.0) * 4.0)"
    ),
    "mix": _plain(
        lambda a, b, t: a + (b - a) * t, "mix({0}, {1}, {2})", None, "lerp({0}, {1}, {2})"
    ),
    "fma": _plain(lambda a, b, c: a * b + c, "fma({0}, {1}, {2})", None, "mad({0}, {1}, {2})"),
    "any": _whole(any, "any({0})"),
    "all": _whole(all, "all({0})"),
    "dot": _whole(_dot, "dot({0}, {1})"),
    "cross": _whole(_cross, "cross({0}, {1})"),
    "transpose": _whole(_transposed, "transpose({0})"),
    "matrix * vector": _whole(_applied, *_PRODUCT),
    "vector * matrix": _whole(lambda v, m: [_dot(v, column) for column in m], *_PRODUCT),
    "matrix * matrix": _whole(lambda a, b: [_applied(a, column) for column in b], *_PRODUCT),
    # A texture's operands are a texel's coordinates from 0 to 3, and a number from 0 to 1.
    "sample": _whole(
        lambda at, layer: texel(1, *at, layer),
        f"textureSample(layers, nearest, {_WGSL}, {{1}})",
        f"texture(layers, vec3({_GLSL}, {{1}}))",
        f"layers.Sample(nearest, float3({_HLSL}, {{1}}))",
    ),
    "sample at a level": _whole(
        lambda at, level: texel(0, at[0] >> level, at[1] >> level, 0, level),
        f"textureSampleLevel(albedo, nearest, {_WGSL}, f32({{1}}))",
        f"textureLod(albedo, {_GLSL}, float({{1}}))",
        f"albedo.SampleLevel(nearest, {_HLSL}, {{1}})",
    ),
    "sample at an offset": _whole(
        lambda at, layer: texel(1, max(at[0] - 1, 0), min(at[1] + 2, 3), layer),
        f"textureSampleLevel(layers, nearest, {_WGSL}, {{1}}, 0.0, vec2i(-1, 2))",
        f"textureLodOffset(layers, vec3({_GLSL}, {{1}}), 0.0, ivec2(-1, 2))",
        f"layers.SampleLevel(nearest, float3({_HLSL}, {{1}}), 0, int2(-1, 2))",
    ),
    "load": _whole(
        lambda at, level: texel(0, at[0] // 2, at[1] // 2, 0, level),
        "textureLoad(albedo, {0} / 2u, {1})",
        "texelFetch(albedo, ivec2({0} / 2u), int({1}))",
        "albedo.Load(int3({0} / 2u, {1}))",
    ),
    "load integers": _whole(
        lambda at, slice: texel(2, *at, slice),
        "vec4f(textureLoad(volume, vec3u({0}, {1}), 0))",
        "vec4(texelFetch(volume, ivec3({0}, {1}), 0))",
        "float4(volume[uint3({0}, {1})])",
    ),
    "compare": _whole(
        lambda at, n: [int(4.5 + 6 * n < at[0] + 4 * at[1])] * 4,
        f"vec4f(textureSampleCompareLevel(shadow, lower, {_WGSL}, (4.5 + f32({{1}} * 6u)) / 16))",
        f"vec4(textureLod(shadow, vec3({_GLSL}, (4.5 + float({{1}} * 6u)) / 16.0), 0.0))",
        f"((float4)shadow.SampleCmpLevelZero(lower, {_HLSL}, (4.5 + {{1}} * 6u) / 16))",
    ),
    "gather": _whole(
        _gathered,
        "textureGather(1, albedo, nearest, (vec2f({0}) + 1.0) * 0.25)",
        "textureGather(albedo, (vec2({0}) + 1.0) * 0.25, 1)",
        "albedo.GatherGreen(nearest, (float2({0}) + 1.0) * 0.25)",
    ),
}
