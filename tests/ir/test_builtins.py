import pytest

from shaderbuild import ir
from shaderbuild.ir import ABSTRACT_FLOAT, ABSTRACT_INT, BOOL, F16, F32, I32, U32, vector

UV = vector(F32, 2)


def storage(access):
    return ir.texture("storage", "2d", U32, format="r32uint", access=access)


@pytest.mark.parametrize(
    ("name", "arguments", "constant", "result"),
    [
        ("max", [ABSTRACT_INT, ABSTRACT_INT], True, "abstract-int"),
        ("max", [ABSTRACT_INT, ABSTRACT_INT], False, "i32"),
        ("max", [ABSTRACT_INT, ABSTRACT_FLOAT], True, "abstract-float"),
        ("max", [ABSTRACT_INT, F16], True, "f16"),
        ("max", [ABSTRACT_FLOAT, U32], True, None),
        ("max", [UV, F32], False, None),
        ("sin", [ABSTRACT_INT], True, "abstract-float"),
        ("countOneBits", [ABSTRACT_INT], True, "i32"),
        ("sign", [U32], True, None),
        ("ldexp", [ABSTRACT_FLOAT, I32], True, "abstract-float"),
        ("ldexp", [ABSTRACT_FLOAT, I32], False, "f32"),
        ("select", [ABSTRACT_INT, ABSTRACT_INT, BOOL], False, "i32"),
        ("transpose", [ir.matrix(F32, 2, 3)], False, "mat3x2<f32>"),
        ("determinant", [ir.matrix(F32, 2, 3)], False, None),
        ("frexp", [vector(F16, 2)], False, "__frexp_result_vec2_f16"),
        ("textureSample", [ir.texture("depth", "2d", F32), ir.SAMPLER, UV], False, "f32"),
        ("textureSample", [ir.texture("sampled", "2d", I32), ir.SAMPLER, UV], False, None),
        ("textureLoad", [storage("read"), vector(U32, 2)], False, "vec4<u32>"),
        ("textureLoad", [storage("write"), vector(U32, 2)], False, None),
        ("atomicAdd", [ir.pointer("workgroup", ir.atomic(U32)), ABSTRACT_INT], False, "u32"),
        ("atomicAdd", [ir.pointer("workgroup", ir.atomic(U32)), I32], False, None),
    ],
)
def test_overload(name, arguments, constant, result):
    found = ir.find_overload(name, arguments, constant)
    assert (found and found.result.name) == result
