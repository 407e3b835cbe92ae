"""The formulas that no WGSL source reaches, worked out on constants."""

import numpy as np
import pytest

from glsl_sources import fragment
from glslang import assert_holds, glsl
from shaderbuild import ir
from shaderbuild.lowering import POLYFILLS


@pytest.mark.parametrize("size", [2, 3, 4])
def test_inverse(size):
    cells = np.array([[3, 1, 0, 2], [-1, 4, 2, 0], [5, 0, 1, 1], [2, 7, 1, 6]], float)[:size, :size]
    matrix = ir.Constant(ir.matrix(ir.F32, size, size), tuple(map(tuple, cells.tolist())))
    out, cloner = ir.Writer([]), ir.Cloner()
    result = POLYFILLS["inverse"](out, matrix)
    for bind in out.body:
        cloner.symbols[bind.let] = cloner.expression(bind.value)
    inverse = ir.evaluate(cloner.expression(result), {})
    assert np.allclose(inverse, np.linalg.inv(cells), atol=1e-5)


def test_inverse_is_polyfilled_before_150():
    class Invert(ir.Rewriter):
        def leave(self, node):
            is_meant = isinstance(node, ir.Builtin) and node.name == "transpose"
            return ir.builtin("inverse", *node.arguments) if is_meant else node

    def inverting(version):
        source = fragment("let m = mat4x4f(v, v, v, v); return transpose(m) * v;")
        return glsl(source, version=version, edit=lambda module: Invert(module).run())

    assert_holds(inverting(100), "return inverse_mat4x4(m) * v;")
    assert_holds(inverting(150), "return inverse(m) * v;")
