"""Counts from the device, beside those that follow from reading each shader."""

import struct
from dataclasses import replace

import pytest

from gpu import run_program, session
from shaderbuild import ir
from shaderbuild.pipeline.shader import Shader
from shaderbuild.testing.instrumenting.coverage import count_coverage
from shaderbuild.testing.instrumenting.debug_buffer import DebugBuffer
from spirv import compiled

WGSL = """@group(0) @binding(0) var<storage, read_write> data: array<u32>;
fn twice(x: u32) -> u32 {
    return x * 2;
}
@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
    if i >= 6 {
        return;
    }
    for (var k = 0u; k < i; k++) {
        data[i] += k;
    }
    if i < 3 && twice(i) == 99 {
        data[i] = 0;
    }
}"""
GLSL = """#version 450
layout(local_size_x = 8) in; layout(binding = 0) buffer Data { uint data[]; };
uint twice(uint x) { return x * 2; }

void main() { uint i = gl_LocalInvocationIndex;
    if (i >= 6) {
        return;
    }
    for (uint k = 0; k < i; k++) {
        data[i] += k;
    }
    if (i < 3 && twice(i) == 99) {
        data[i] = 0;
    }
}"""
HLSL = """RWStructuredBuffer<uint> data;

uint twice(uint x) { return x * 2; }

[numthreads(8, 1, 1)] void main(uint i : SV_GroupIndex) {
    if (i >= 6) {
        return;
    }
    for (uint k = 0; k < i; k++) {
        data[i] += k;
    }
    if (i < 3 && twice(i) == 99) {
        data[i] = 0;
    }
}"""


def measured(path, data, format="spirv"):
    """The coverage of one workgroup, and what it left in `data`."""
    programs = session().programs
    source = Shader.from_bytes(programs.host, path, data)
    way = programs.plain_paths(format, {})[-1]
    before = source.translate(way.route, "main").code
    shader, module = source._copy("main")
    buffer = DebugBuffer(module)
    coverage = count_coverage(buffer)
    buffer.install()
    ir.validate(module)
    program = programs.program(shader.translate(way.route, "main"), way, None)
    assert source.translate(way.route, "main").code == before
    name = program.reflection["bindings"][0]["name"]
    outputs = run_program(program, {name: bytes(32), buffer.name: buffer.contents({})})
    readout = buffer.read(outputs[buffer.name])
    assert readout.complete
    return replace(coverage, counts=readout.counts), struct.unpack("<8I", outputs[name])


def by_line(coverage, sites):
    return [(each.line.number, coverage.counts[each.counter]) for each in sites]


@pytest.mark.parametrize("format", ["spirv", "hlsl"])
def test_each_statement_and_branch_is_counted_and_the_result_stays(format):
    coverage, data = measured("a.wgsl", WGSL.encode(), format)
    assert data == (0, 0, 1, 3, 6, 10, 0, 0)
    assert sorted(set(by_line(coverage, coverage.statements))) == [
        *((3, 3), (6, 8), (7, 2), (9, 6), (9, 15), (10, 15), (12, 6), (13, 0))
    ]
    assert by_line(coverage, coverage.branches) == [(6, 2), (6, 6), (12, 0), (12, 6)]
    assert coverage.unreached_lines == [("a.wgsl", 13)]


@pytest.mark.parametrize(("path", "source"), [("a.comp", GLSL), ("a.hlsl", HLSL)])
def test_other_languages_have_their_own_lines(path, source):
    coverage, data = measured(path, source.encode())
    assert data == (0, 0, 1, 3, 6, 10, 0, 0)
    assert (10, 15) in by_line(coverage, coverage.statements)
    assert coverage.unreached_lines == [(path, 13)]


def test_spirv_with_no_lines_is_counted_too():
    coverage, _ = measured("a.spv", compiled(GLSL))
    assert 0 < coverage.reached(coverage.statements) < len(coverage.statements)
    assert coverage.unreached_lines == []
