import math
import struct

import numpy as np
import pytest

from dxil_machine import run_dxil
from gpu import run_translation
from wide_hlsl import hlsl_of, refusal_of


def results(values, expressions):
    """From the DXIL and from Vulkan. `v` is the values, and each expression gives a dvec4."""
    stores = "".join(f"data.made[{i}] = dvec4({each});" for i, each in enumerate(expressions))
    made = hlsl_of(f"""layout(binding = 0) buffer Data {{ dvec4 v, made[]; }} data;
        void main() {{ dvec4 v = data.v; {stores} }}""")
    given = {"data": struct.pack("<4d", *values) + bytes(32 * len(expressions))}
    for run in (run_dxil, run_translation):
        yield np.frombuffer(run(made, given)["data"]).reshape(-1, 4)[1:]


@pytest.mark.parametrize(
    "values", [(2.5, -3.5, 2**40 + 0.75, -0.25), (2.0**52 - 0.5, -(2.0**52) - 1, 1e300, 1e-300)]
)
def test_rounding_is_exact(values):
    v = np.array(values)
    wanted = [np.rint(v), np.floor(v), np.ceil(v), np.trunc(v), v - np.floor(v)]
    for found in results(v, [f"{name}(v)" for name in "roundEven floor ceil trunc fract".split()]):
        assert found.tolist() == np.array(wanted).tolist()


@pytest.mark.parametrize("values", [(2.0, 0.0, 1.7e308, 3e-308), (math.inf, 1e-100, 0.3, 81.0)])
def test_a_root_has_all_its_digits(values):
    for found in results(values, ["sqrt(v)"]):
        assert found[0] == pytest.approx(np.sqrt(values), rel=3e-16, abs=0)


def test_what_is_built_from_those():
    v = np.array([0.1, -2.3, 4.7, 1.9])
    w, t = v[::-1], np.clip((v + 3) / 6, 0, 1)
    matrix = [v, w, v * v, [1, 2, 3, 5]]
    wanted = {
        "length(v), distance(v, v.wzyx), dot(v, v.wzyx), inversesqrt(v.x)": [
            *(np.linalg.norm(v), np.linalg.norm(v - w), v @ w, 0.1**-0.5)
        ],
        "cross(v.xyz, v.wzy), determinant(dmat4(v, v.wzyx, v * v, dvec4(1, 2, 3, 5)))": [
            *(*np.cross(v[:3], w[:3]), np.linalg.det(matrix))
        ],
        "normalize(v)": v / np.linalg.norm(v),
        "reflect(v, v.wzyx)": v - 2 * (v @ w) * w,
        "faceforward(v, v, v)": -v,
        "mix(v, v.wzyx, 0.3lf)": v * 0.7 + w * 0.3,
        "step(v, v.wzyx)": 1.0 * (v <= w),
        "smoothstep(dvec4(-3), dvec4(3), v)": t * t * (3 - 2 * t),
        "mod(v, 0.75lf)": v % 0.75,
    }
    for found in results(v, list(wanted)):
        assert found == pytest.approx(np.array(list(wanted.values())), rel=1e-13)


def test_the_rest_is_refused():
    source = "layout(binding = 0) buffer B { double d; }; void main() { d = ldexp(d, 3); }"
    assert refusal_of(source) == "HLSL has no 'ldexp' for f64"
