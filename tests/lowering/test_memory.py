import pytest

from shaderbuild import ir
from shaderbuild.lowering import Address, read_words

WORDS = ir.Variable("words", "storage", ir.array(ir.U32, 16), "read")
REGISTERS = ir.Variable("registers", "uniform", ir.array(ir.vector(ir.U32, 4), 4), "read")
PAIR = ir.vector(ir.U32, 2)
INDEX = ir.Parameter("i", ir.U32)


@pytest.mark.parametrize(
    ("raw", "type", "address", "expected"),
    [
        (WORDS, ir.F32, Address(8, []), "bitcast<f32>(words[2u])"),
        (WORDS, ir.U32, Address(4, [(INDEX, 12)]), "words[1u + (i * 3u)]"),
        (WORDS, ir.F16, Address(6, []), "bitcast<vec2<f16>>(words[1u]).y"),
        (REGISTERS, PAIR, Address(24, []), "registers[1u].zw"),
        (REGISTERS, PAIR, Address(12, []), "vec2<u32>(registers[0u].w, registers[1u].x)"),
        (WORDS, PAIR, Address(4, [], spread=16), "vec2<u32>(words[1u], words[5u])"),
    ],
)
def test_a_value_is_read_from_the_words_that_hold_it(raw, type, address, expected):
    assert ir.to_text(read_words(raw, type, address)).strip() == expected
