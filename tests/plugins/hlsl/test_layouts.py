"""Seeded random types, copied between buffers. Each scalar arrives, and no padding changes."""

import random
import struct

import pytest

from dxil_machine import run_dxil
from gpu import run_translation
from hlsl import hlsl

SCALARS = {"f32": "f", "i32": "i", "u32": "I", "f16": "e", "i16": "h", "f64": "d", "u64": "Q"}
UNTOUCHED = b"\xee"


class Type:
    """WGSL's layout rules, apart from the product's. A leaf is (path, offset, scalar)."""

    def __init__(self, name, size, align, leaves):
        self.name, self.size, self.align, self.leaves = name, size, align, leaves


def round_up(value, multiple):
    return -(-value // multiple) * multiple


def repeated(name, element, count, align):
    stride = round_up(element.size, element.align)
    leaves = [
        (f"[{index}]{path}", index * stride + offset, scalar)
        for index in range(count)
        for path, offset, scalar in element.leaves
    ]
    return Type(name, stride * count, align, leaves)


class Generator:
    def __init__(self, seed, scalars, typed=False, arrays=True):
        self.random = random.Random(seed)
        self.scalars, self.typed, self.arrays = scalars, typed, arrays
        self.declarations = []

    def vector(self, scalar, count):
        size = struct.calcsize(SCALARS[scalar])
        one = Type(scalar, size, size, [("", 0, scalar)])
        if count == 1:
            return one
        return repeated(f"vec{count}<{scalar}>", one, count, size * (2 if count == 2 else 4))

    def type(self, depth):
        pick, scalar = self.random.choice, self.random.choice(self.scalars)
        kind = pick(["vector", "vector", "matrix", *["array", "struct"] * (depth > 0)])
        if kind == "struct":
            return self.struct(depth - 1)
        if kind == "array" and self.arrays:
            element, count = self.type(depth - 1), pick([1, 2, 3])
            if not self.typed or element.align >= 16:
                return repeated(f"array<{element.name}, {count}>", element, count, element.align)
        if kind == "matrix" and scalar[0] == "f":
            columns, rows = pick([2, 3, 4]), pick([3, 4] if self.typed else [2, 3, 4])
            column = self.vector(scalar, rows)
            return repeated(f"mat{columns}x{rows}<{scalar}>", column, columns, column.align)
        return self.vector(scalar, pick([1, 1, 2, 3, 4]))

    def struct(self, depth, count=None):
        members, leaves, end, align = [], [], 0, 1
        for number in range(count or self.random.randint(1, 3)):
            type = self.type(depth)
            own = max(type.align, self.random.choice([1, 1, 1, 8, 32]))
            own = max(own, 16) if self.typed and number == 0 else own
            size = type.size + self.random.choice([0, 0, 0, 4])
            start = round_up(end, own)
            members.append(f"@align({own}) @size({size}) m{number}: {type.name}")
            leaves += [
                (f".m{number}{path}", start + at, scalar) for path, at, scalar in type.leaves
            ]
            end, align = start + size, max(align, own)
        name = f"S{len(self.declarations)}"
        self.declarations.append(f"struct {name} {{ {', '.join(members)} }}")
        return Type(name, round_up(end, align), align, leaves)


def assert_copied(generator, declared, **options):
    type = generator.struct(2, 5)
    size = round_up(type.size, 4)
    given, expected = bytearray(b"\x55" * size), bytearray(UNTOUCHED * size)
    for number, (_, offset, scalar) in enumerate(type.leaves, 1):
        for data in (given, expected):
            struct.pack_into("<" + SCALARS[scalar], data, offset, number)

    # `zero` makes each index one that is only known at run time.
    paths = [path.replace("]", " + zero]") for path, _, _ in type.leaves]
    source = f"""
        enable f16;
        {" ".join(generator.declarations)}
        {declared} given: {type.name};
        @group(0) @binding(1) var<storage, read_write> whole: {type.name};
        @group(0) @binding(2) var<storage, read_write> by_leaf: {type.name};
        @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) zero: u32) {{
            whole = given;
            {" ".join(f"by_leaf{path} = given{path};" for path in paths)}
        }}"""
    options["extra_scalars"] = True
    made = hlsl(source, **options)
    buffers = {"given": bytes(given), "whole": UNTOUCHED * size, "by_leaf": UNTOUCHED * size}
    for copies in (run_translation(made, buffers), run_dxil(made, buffers)):
        assert (copies["whole"], copies["by_leaf"]) == (expected, expected), made.code
    return made.code


def scalars_for(seed):
    return [list(SCALARS), ["f32", "i32", "u32"], ["f16", "f16", "f32"], ["f32"]][seed % 4]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("space", ["uniform", "storage"])
def test_raw_buffers(space, seed):
    assert_copied(Generator(seed, scalars_for(seed)), f"@group(0) @binding(0) var<{space}>")


@pytest.mark.parametrize("seed", range(6))
def test_typed_cbuffers(seed):
    generator = Generator(seed, ["f32", "f32", "i32"], typed=True)
    code = assert_copied(generator, "@group(0) @binding(0) var<uniform>", typed_cbuffers=True)
    assert "4 given[" not in code
