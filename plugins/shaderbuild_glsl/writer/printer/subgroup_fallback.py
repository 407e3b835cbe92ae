"""The `#if` chain that gives an OpenGL driver without the KHR subgroup extensions the same calls.

NVIDIA's extensions and ARB's each give four things: the size, an invocation's index, a ballot, and
a read from another invocation. All else is built from those, by visiting each active invocation in
turn, so that it also holds where some are inactive. AMD's extension adds sums, minima and maxima.
"""

from __future__ import annotations

import re
from typing import Final

from shaderbuild import ir
from shaderbuild_glsl.writer.keywords import FALLBACK_PREFIX
from shaderbuild_glsl.writer.printer.types import TypePrinter
from shaderbuild_glsl.writer.subgroup_table import KINDS, REDUCTION
from shaderbuild_glsl.writer.target import Target

_NV: Final = ["GL_NV_shader_thread_group", "GL_NV_shader_thread_shuffle"]
_ARB: Final = ["GL_ARB_shader_ballot", "GL_ARB_gpu_shader_int64"]
_AMD: Final = [*_ARB, "GL_AMD_shader_ballot"]

# In the text below, `$` stands for the prefix of the fallback's names.
_NV_MACROS: Final = """
#define $size gl_WarpSizeNV
#define $id gl_ThreadInWarpNV
#define $ballot(b) uvec4(ballotThreadNV(b), 0u, 0u, 0u)
#define $read(x, i) shuffleNV(x, i, gl_WarpSizeNV)
#define $reads_any
"""
_ARB_MACROS: Final = """
#define $size gl_SubGroupSizeARB
#define $id gl_SubGroupInvocationARB
#define $ballot(b) uvec4(unpackUint2x32(ballotARB(b)), 0u, 0u)
#define $read(x, i) readInvocationARB(x, i)
"""
_BASE: Final = """
bool $bit(uvec4 mask, uint i) { return (mask[i >> 5u] >> (i & 31u) & 1u) != 0u; }
uvec4 $below(uint i) {
    ivec4 bits = clamp(ivec4(int(i)) - ivec4(0, 32, 64, 96), 0, 32);
    return (~uvec4(0u) >> uvec4(32 - max(bits, 1))) * uvec4(notEqual(bits, ivec4(0)));
}
uint $count(uvec4 mask) { ivec4 n = bitCount(mask); return uint(n.x + n.y); }
uint $lowest(uvec4 mask) { return uint(mask.x != 0u ? findLSB(mask.x) : 32 + findLSB(mask.y)); }
"""

_VALUES: Final = {
    "gl_SubgroupSize": "$size",
    "gl_SubgroupInvocationID": "$id",
    "gl_SubgroupID": "(gl_LocalInvocationIndex / $size)",
    "gl_NumSubgroups": (
        "((gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z + $size - 1u) / $size)"
    ),
    "gl_SubgroupEqMask": "($below($id + 1u) ^ $below($id))",
    "gl_SubgroupGeMask": "($below($size) ^ $below($id))",
    "gl_SubgroupGtMask": "($below($size) ^ $below($id + 1u))",
    "gl_SubgroupLeMask": "$below($id + 1u)",
    "gl_SubgroupLtMask": "$below($id)",
}
# By name without `subgroup`: the result, the parameters and the value. `T` is the operand's type.
_POLYFILLS: Final = {
    "Elect": ("bool", "", "$id == $lowest($ballot(true))"),
    "All": ("bool", "bool x", "$ballot(!x) == uvec4(0u)"),
    "Any": ("bool", "bool x", "$ballot(x) != uvec4(0u)"),
    "AllEqual": (
        "bool",
        "T x",
        "$ballot(x != T($read(W(x), $lowest($ballot(true))))) == uvec4(0u)",
    ),
    "Ballot": ("uvec4", "bool x", "$ballot(x)"),
    "InverseBallot": ("bool", "uvec4 x", "$bit(x, $id)"),
    "BallotBitExtract": ("bool", "uvec4 x, uint i", "$bit(x, i)"),
    "BallotBitCount": ("uint", "uvec4 x", "$count(x & $below($size))"),
    "BallotInclusiveBitCount": ("uint", "uvec4 x", "$count(x & $below($id + 1u))"),
    "BallotExclusiveBitCount": ("uint", "uvec4 x", "$count(x & $below($id))"),
    "BallotFindLSB": ("uint", "uvec4 x", "$lowest(x)"),
    "BallotFindMSB": (
        "uint",
        "uvec4 x",
        "uint((x & $below($size)).y != 0u ? 32 + findMSB((x & $below($size)).y)"
        " : findMSB((x & $below($size)).x))",
    ),
    "Broadcast": ("T", "T x, uint i", "T($read(W(x), i))"),
    "BroadcastFirst": ("T", "T x", "T($read(W(x), $lowest($ballot(true))))"),
}
# The further parameter of each shuffle, and the invocation that it reads.
_SHUFFLES: Final = {
    "Shuffle": (", uint n", "n"),
    "ShuffleXor": (", uint n", "$id ^ n"),
    "ShuffleUp": (", uint n", "$id - n"),
    "ShuffleDown": (", uint n", "$id + n"),
    "QuadBroadcast": (", uint n", "($id & ~3u) + n"),
    "QuadSwapHorizontal": ("", "$id ^ 1u"),
    "QuadSwapVertical": ("", "$id ^ 2u"),
    "QuadSwapDiagonal": ("", "$id ^ 3u"),
}
_VISIT: Final = """
    uvec4 live = $ballot(true);
    for (uint i = 0u; i < $size; i++) {
        if ($bit(live, i)) {
            W other = $read(W(x), i);
            STEP
        }
    }
    return T(result);
"""
_STEPS: Final = {"Add": "+", "Mul": "*", "And": "&", "Or": "|", "Xor": "^"}
_INCLUDED: Final = {
    "": "",
    "Inclusive": "if (i <= $id) ",
    "Exclusive": "if (i < $id) ",
    "Clustered": "if (i / n == $id / n) ",
}
_EXTREMES: Final = {
    "float": ("uintBitsToFloat(0x7f800000u)", "uintBitsToFloat(0xff800000u)"),
    "int": ("2147483647", "-2147483647 - 1"),
    "uint": ("~0u", "0u"),
}


def _khr(target: Target) -> list[str]:
    kinds = ["basic", *[KINDS[name] for name, _ in target.subgroup_calls]]
    names = ["GL_KHR_shader_subgroup_" + kind for kind in dict.fromkeys(kinds)]
    if any(type.scalar is ir.F16 for _, type in target.subgroup_calls):
        names.append("GL_EXT_shader_subgroup_extended_types_float16")
    return names


def alternatives(target: Target) -> list[list[str]]:
    """Each set of extensions that would serve, best first."""
    if not target.subgroup_calls:
        return []
    sets = {"KHR": _khr(target), "NV": _NV, "AMD": _AMD, "ARB": _ARB}
    return [sets[vendor] for vendor in sets if vendor in target.options["subgroup_extensions"]]


def directives(target: Target) -> list[str]:
    lines: list[str] = []
    sets = alternatives(target)
    for index, names in enumerate(sets):
        if index < len(sets) - 1:
            test = " && ".join([f"defined({name})" for name in names])
            lines.append(f"#{'elif' if index else 'if'} {test}")
        elif index:
            lines.append("#else")
        lines += [f"#extension {name} : require" for name in names]
        if names is _NV or names is _ARB or names is _AMD:
            lines += _lines(_NV_MACROS if names is _NV else _ARB_MACROS)
        if names is _AMD:
            lines += _lines("#define $amd")
    return [*lines, "#endif"] if len(sets) > 1 else lines


def functions(types: TypePrinter) -> list[str]:
    calls = types.target.subgroup_calls
    if not calls:
        return []
    lines = _lines("#ifdef $size" + _BASE)
    for name, type in calls:
        if name in _VALUES:
            lines += _lines(f"#define {name} {_VALUES[name]}")
        else:
            lines += _lines(_function(types, name.removeprefix("subgroup"), type))
    for name in dict.fromkeys([name for name, _ in calls if name not in _VALUES]):
        lines += _lines(f"#define {name} ${name.removeprefix('subgroup')}")
    return [*lines, "#endif"]


def _lines(text: str) -> list[str]:
    return text.strip("\n").replace("$", FALLBACK_PREFIX).split("\n")


def _function(types: TypePrinter, name: str, type: ir.Type) -> str:
    if "Barrier" in name:
        return f"void ${name}() {{ memoryBarrier(); }}"
    # `W` is the type in which values travel between invocations.
    scalar = ir.scalar_of(type)
    wide = ir.F32 if scalar.is_float else ir.I32 if scalar.kind == "int" else ir.U32
    if name in _POLYFILLS:
        result, parameters, value = _POLYFILLS[name]
        text = f"{result} ${name}({parameters}) {{ return {value}; }}"
    elif name in _SHUFFLES:
        text = _shuffle(name)
    else:
        text = _reduction(name, wide)
    text = re.sub(r"\bT\b", types.type(type), text)
    return re.sub(r"\bW\b", types.type(ir.with_scalar(type, wide)), text)


def _shuffle(name: str) -> str:
    """ARB's read takes only an index that is the same in every invocation.

    No ballot picks the ones to visit: it leaves out helpers, which a quad's operations must read.
    """
    parameter, source = _SHUFFLES[name]
    return (
        f"T ${name}(T x{parameter}) {{\n    uint source = {source};\n"
        "#ifdef $reads_any\n    return T($read(W(x), source));\n#else\n"
        "    W result = W(x);\n    for (uint i = 0u; i < $size; i++) {\n"
        "        W other = $read(W(x), i);\n        if (i == source) result = other;\n"
        "    }\n    return T(result);\n#endif\n}"
    )


def _reduction(name: str, wide: ir.Scalar) -> str:
    found = REDUCTION.fullmatch(name)
    assert found is not None, name
    scope, op = found.group(1), found.group(2)
    if op in _STEPS:
        identity = "1" if op == "Mul" else "-1" if op == "And" else "0"
        step = f"result {_STEPS[op]}= other;"
    else:
        identity = _EXTREMES[wide.kind][0 if op == "Min" else 1]
        step = f"result = {op.lower()}(result, other);"
    body = f"    W result = W({identity});" + _VISIT.replace("STEP", _INCLUDED[scope] + step)
    if op in ("Add", "Min", "Max") and scope != "Clustered":
        native = f"{op.lower()}Invocations{scope}{'Scan' if scope else ''}NonUniformAMD"
        body = f"#ifdef $amd\n    return T({native}(W(x)));\n#else\n{body}#endif\n"
    return f"T ${name}(T x{', uint n' if scope == 'Clustered' else ''}) {{\n{body}}}"
