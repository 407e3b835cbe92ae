"""Compile HLSL to DXIL, and run that container as a source of its own.

`run_words(body, given)` wraps statements in a compute shader, in which `G(i)` and `F(i)` read the
word i of `given` as an integer and as a float, and `put(x)` appends a word to the result.
"""

import struct
import tempfile
from pathlib import Path

from dxc import compile_hlsl
from gpu import session
from needs import missing
from shaderbuild.testing.reading.files import spec_from
from shaderbuild.testing.specs import Preparation

KERNEL = """
ByteAddressBuffer given : register(t0);
RWByteAddressBuffer result : register(u0);
#define G(i) given.Load(4 * (i))
#define I(i) ((int)G(i))
#define F(i) asfloat(G(i))
static uint cursor;
void put(uint word) {{ result.Store(4 * cursor++, word); }}
{declarations}
[numthreads({threads}, 1, 1)] void main(uint thread : SV_GroupIndex) {{
    cursor = thread * {each};
    {body}
}}
"""


def words_of(values):
    """Integers wrap, and floats are given as their bits."""
    packed = (
        struct.pack("<f", v) if type(v) is float else struct.pack("<I", v % 2**32) for v in values
    )
    return [struct.unpack("<I", each)[0] for each in packed]


def container(code, stage="compute", model="6.0", halves=False, **options):
    requirements = {"16bit_types": halves, "shader_model": model}
    return compile_hlsl(code, "main", stage, "dxil", requirements, **options)


def kernel(body, declarations="", threads=1, each=0):
    return KERNEL.format(body=body, declarations=declarations, threads=threads, each=each)


def run_container(dxil, keys, format="glsl"):
    """The scenario, and its runs. The first is the DXIL's own, under the validation layer."""
    warm = session(format, (), validate=True)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.dxil").write_bytes(dxil)
        spec = spec_from({"shader": "a.dxil", **keys}, Path(folder))
        scenario = spec.prepare(Preparation(warm.programs))
    runs = warm.execute(scenario, stand_ins=False)
    if runs[0].status == "unsupported":
        missing(runs[0].message)
    assert (runs[0].label, runs[0].status) == ("DXIL via Vulkan", "done"), runs[0].message
    return scenario, runs


def run_kernel(body, given, count, declarations="", threads=1, keys=None, **options):
    """The DXIL's own run, in which each thread may write `count` words."""
    dxil = container(kernel(body, declarations, threads, count), **options)
    keys = dict(keys or {})
    keys["inputs"] = {"result": {"items": [0] * count * threads}, **keys.get("inputs", {})}
    if given:
        keys["inputs"]["given"] = {"items": words_of(given)}
    return run_container(dxil, keys)[1][0]


def result_of(run, name="result"):
    return [word for (word,) in struct.iter_unpack("<I", run.outputs[name])]


def assert_words(body, given, expected, declarations="", threads=1, keys=None, **options):
    """`expected` has all threads' words in a row. No undefined value may reach them."""
    run = run_kernel(body, given, len(expected) // threads, declarations, threads, keys, **options)
    assert result_of(run) == words_of(expected)
    assert not run.undefined
