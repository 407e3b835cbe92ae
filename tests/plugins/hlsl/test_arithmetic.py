"""Integer operations at every width, in DXC's two code generators.

DXC types a literal by its neighbours and widens small integers, so each operand is tried both as a
value from memory and as a literal, alone and in a vector.
"""

import re
import struct
from itertools import product
from random import Random

import pytest

from dxil_machine import run_dxil
from gpu import run_translation
from hlsl import hlsl
from integer_rules import edges, operate

CODES = {"i16": "h", "u16": "H", "i32": "i", "u32": "I", "i64": "q", "u64": "Q"}
FORMS = {
    **{op: f"(A {op} B)" for op in "+ - * / % & | ^".split()},
    **{op: f"(A {op} U(B))" for op in ("<<", ">>")},
    **{name: f"{name}(A, B)" for name in ("min", "max")},
    "negate": "(T() - A)",
    "~": "(~A)",
    **{name: f"{name}(A)" for name in ("abs", "firstLeadingBit", "countOneBits")},
}
OTHERS = {
    "T(A < B)": lambda a, b: int(a < b),
    "select(A, B, A >= B)": min,
    "select(A, B, all(A >= B) & any(A != B))": min,
}


def expressions(type):
    """WGSL over the lets of `given` and of the literals, each with its value."""
    values, random = edges(type), Random(type)
    for key, (from_a, from_b), width in product(
        [*FORMS, *OTHERS], ["gg", "gk", "kg", "kk"], [1, 2]
    ):
        first, second = random.sample(range(len(values)), 2)
        a, b = values[first], values[second]
        form = FORMS.get(key, key)
        value = (
            OTHERS[key](a, b)
            if key in OTHERS
            else operate(key, type, *[a, b][: 1 + ("B)" in form)])
        )
        words = {"A": f"{from_a}{first}", "B": f"{from_b}{second}", "T": type, "U": "u32"}
        if width == 2:
            words = {k: f"vec2({v})" if k in "AB" else f"vec2<{v}>" for k, v in words.items()}
        text = "".join(words.get(e, e) for e in re.split(r"\b", form))
        # The shift shows a result that was left wider than its type, or with the wrong sign.
        yield f"{text}{'.y' * (width - 1)} >> 1", value >> 1
        yield f"{text}{'.x' * (width - 1)}", value


def spelled(type, value):
    """No literal of WGSL's reaches both ends of a 64-bit range."""
    if type[1:] != "64":
        return f"{type}({value})"
    return f"{type}({value >> 32}) * 0x10000 * 0x10000 + {value % 2**32}"


@pytest.mark.parametrize("type", CODES)
def test_operations(type):
    values, cases = edges(type), list(expressions(type))
    lets = [f"let g{n} = given[{n}]; let k{n} = {spelled(type, v)};" for n, v in enumerate(values)]
    wide = type.replace("16", "32")
    source = f"""
        @group(0) @binding(0) var<storage> given: array<{type}, {len(values)}>;
        @group(0) @binding(1) var<storage, read_write> made: array<{wide}, {len(cases)}>;
        @compute @workgroup_size(1) fn main() {{
            {" ".join(lets)}
            {" ".join(f"made[{n}] = {wide}({text});" for n, (text, _) in enumerate(cases))}
        }}"""
    translation, code = hlsl(source, extra_scalars=True), CODES[wide]
    buffers = {
        "given": struct.pack(f"{len(values)}{CODES[type]}", *values),
        "made": bytes(struct.calcsize(code) * len(cases)),
    }
    for run in (run_dxil, run_translation):
        made = struct.unpack(f"{len(cases)}{code}", run(translation, buffers)["made"])
        wrong = [
            (text, got, want) for (text, want), got in zip(cases, made, strict=True) if got != want
        ]
        assert not wrong, (run.__name__, values)
