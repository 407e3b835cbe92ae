"""The DXIL itself gives WGSL's answers, when it is interpreted.

SHADERBUILD_SEEDS=1000:5000 runs another range of random programs.
"""

import json
import os
import struct
from dataclasses import replace
from pathlib import Path

import pytest

import shaderbuild.testing
from dxc import compile_hlsl, try_hlsl
from dxil_machine import run_dxil
from random_expressions import FLOATS, INPUTS
from random_programs import random_program
from shaderbuild import translate

CASES = Path(shaderbuild.testing.__file__).with_name("cases")
TOO_LONG = {"workgroup_memory_starts_at_zero"}
"""Its 200 workgroups are there to catch a driver's stale memory."""
SEEDS = range(*map(int, os.environ.get("SHADERBUILD_SEEDS", "0:8").split(":")))


def packed(values, code="I"):
    return struct.pack(f"<{len(values)}{code}", *values)


def unpacked(data, code="I"):
    return [value for (value,) in struct.iter_unpack("<" + code, data)]


@pytest.mark.parametrize("name", sorted({path.stem for path in CASES.glob("*.json")} - TOO_LONG))
def test_known_answers(name):
    case = json.loads((CASES / f"{name}.json").read_text(encoding="utf-8"))
    (made,) = translate((CASES / f"{name}.wgsl").read_text(encoding="utf-8"), "hlsl")
    names = {(each["group"], each["binding"]): each["name"] for each in made.reflection["bindings"]}
    buffers = {names.get((each["group"], each["binding"])): each for each in case["buffers"]}
    given = {name: packed(each["words"]) for name, each in buffers.items()}
    given.setdefault("immediates", packed(case.get("immediates", [])))
    results = run_dxil(made, given, case["dispatch"])
    for name, buffer in buffers.items():
        if "expect" in buffer:
            words = unpacked(results[name])
            wanted = [w if e is None else e for w, e in zip(words, buffer["expect"], strict=True)]
            if buffer["compare"] == "f32":
                words = unpacked(results[name], "f")
                wanted = pytest.approx(unpacked(packed(wanted), "f"), 1e-4, 1e-5, nan_ok=True)
            assert words == wanted, made.code


@pytest.mark.parametrize("seed", SEEDS)
def test_random_programs(seed):
    program = random_program(seed)
    (made,) = translate(program.source, "hlsl", options={"hlsl_version": [2021, 2018][seed % 2]})
    sizes = {each["name"]: each["type"]["size"] for each in made.reflection["bindings"]}
    buffers = {name: bytes(size) for name, size in sizes.items()}
    buffers |= {"inputs": packed(INPUTS), "floats": packed(FLOATS, "f")}
    results = run_dxil(made, buffers)
    assert unpacked(results["result"]) == [program.trace], program.source


def test_a_phi_of_handles_is_avoided_by_a_lower_optimization():
    (made,) = translate(random_program(1236).source, "hlsl")
    compiled = try_hlsl(made.code)
    assert compiled.messages[-1].message.endswith("invalid at optimization = 3, so this has 2")
    assert compiled.binary == compile_hlsl(made.code, optimization=2)


def test_an_unguarded_division_is_noticed():
    source = """
        @group(0) @binding(0) var<storage, read_write> n: u32;
        @compute @workgroup_size(1) fn main() { n = 7 / n; }"""
    (made,) = translate(source, "hlsl")
    assert run_dxil(made, {"n": packed([0])})["n"] == packed([7])
    code = """
        RWByteAddressBuffer n : register(u0);
        [numthreads(1, 1, 1)] void main() { n.Store(0, 7u / n.Load(0)); }"""
    with pytest.raises(AssertionError, match="an undefined value is stored"):
        run_dxil(replace(made, code=code), {"n": packed([0])})
