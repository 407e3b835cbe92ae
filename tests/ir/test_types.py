import pytest

from shaderbuild import ir
from shaderbuild.ir import F16, F32, U32, Member, Struct, array, matrix, vector


@pytest.mark.parametrize(
    ("type", "size", "align"),
    [
        (vector(F16, 3), 6, 8),
        (vector(F32, 3), 12, 16),
        (matrix(F32, 3, 2), 24, 8),
        (matrix(F32, 2, 3), 32, 16),
        (matrix(F16, 3, 3), 24, 8),
        (array(vector(F32, 3), 2), 32, 16),
        (array(F32, 2, 16), 32, 4),
    ],
    ids=str,
)
def test_layout(type, size, align):
    assert (type.size, type.align) == (size, align)


def test_members_follow_their_alignment_size_and_offset():
    members = [
        Member("a", vector(F32, 3)),
        Member("b", F32),
        Member("c", F16, size=6),
        Member("d", U32),
        Member("e", U32, align=32),
        Member("f", U32, offset=100),
    ]
    struct = Struct("S", members)
    assert [member.offset for member in members] == [0, 12, 16, 24, 32, 100]
    assert (struct.size, struct.align) == (128, 32)


def test_types_are_interned_and_structs_are_not():
    assert array(F32, 4) is array(F32, 4, 4) is not array(F32, 4, 16)
    assert ir.pointer("storage", F32, "read") is ir.pointer("storage", F32, "read")
    assert ir.pointer("storage", F32, "read") is not ir.pointer("storage", F32)
    assert ir.texture("depth", "2d", F32) is ir.texture("depth", "2d", F32)
    assert array(Struct("S", [Member("a", F32)])) is not array(Struct("S", [Member("a", F32)]))


def test_arrays_of_two_overrides_differ_even_with_one_name():
    first, second = ir.Override("n", U32, None), ir.Override("n", U32, None)
    assert ir.override_array(F32, first) is ir.override_array(F32, first)
    assert ir.override_array(F32, first) is not ir.override_array(F32, second)
    assert not ir.override_array(F32, first).runtime_sized


def test_a_scalar_shows_in_the_traits_of_all_that_holds_it():
    struct = Struct("S", [Member("a", array(matrix(F16, 2, 2), 3))])
    assert ir.pointer("storage", struct).traits == ir.traits.STORAGE | ir.traits.F16
