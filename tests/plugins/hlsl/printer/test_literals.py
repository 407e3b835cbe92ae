import random
import struct

import pytest

from dxil_machine import run_dxil
from gpu import run_translation
from hlsl import hlsl
from shaderbuild import ir
from shaderbuild_hlsl.writer.printer.literals import literal


@pytest.mark.parametrize(
    ("type", "value", "text"),
    [
        (ir.F32, 0.1, "0.1f"),
        (ir.F32, -0.0, "-0.0f"),
        (ir.F32, 0.0, "0.0f"),
        (ir.F32, 16777216.0, "16777216.0f"),
        (ir.F32, 3.4028234e38, "3.4028234663852886e+38f"),
        (ir.F16, 0.1, "0.1h"),
        (ir.U32, 0xFF00FF00, "0xFF00FF00u"),
        (ir.U32, 1000000, "1000000u"),
        (ir.I32, -(2**31), "int(-2147483648)"),
    ],
)
def test_the_shortest_form(type, value, text):
    assert literal(type, ir.filled(type, value)) == text


@pytest.mark.parametrize(
    ("type", "code", "extremes"),
    [
        ("f32", "f", [3.4028234663852886e38, 2.0**-126, 7.038530691851209e-26]),
        ("f16", "e", [65504.0, 2.0**-14]),
        ("f64", "d", [1.7976931348623157e308]),
        ("i16", "h", [-(2**15)]),
        ("i32", "i", [-(2**31), 2**31 - 1]),
        ("u32", "I", [2**32 - 1]),
        ("i64", "q", [-(2**63) + 1, 2**63 - 1]),
    ],
)
def test_dxc_reads_back_the_same_bits(type, code, extremes):
    generator, size = random.Random(type), struct.calcsize(code)
    values = list(extremes)
    smallest = {"f32": 2.0**-126, "f16": 2.0**-14}.get(type, 1e-300)
    while len(values) < 100:
        (value,) = struct.unpack(code, generator.randbytes(size))
        if smallest <= abs(value) < float("inf"):
            values.append(value)
    spelled = ", ".join(each.hex() if type[0] == "f" else str(each) for each in values)
    source = f"""
        enable f16;
        @group(0) @binding(0) var<storage, read_write> seen: array<{type}, 100>;
        @compute @workgroup_size(1) fn main() {{ seen = array<{type}, 100>({spelled}); }}"""
    made = hlsl(source, extra_scalars=True)
    for run in (run_translation, run_dxil):
        assert (
            list(struct.unpack(f"100{code}", run(made, {"seen": bytes(100 * size)})["seen"]))
            == values
        )
