"""A damaged module gives an error with the word's offset, or valid IR. Nothing else happens.

SHADERBUILD_SEEDS=1000:2000 runs another range of seeds.
"""

import os
import re
import struct
from functools import cache
from random import Random

import pytest

from shaderbuild import ShaderError, check, translate
from spirv import assembled, compiled, error_of, kernel, module_of, optimised, text_of
from spirv_sources import SOURCES

SEEDS = range(*map(int, os.environ.get("SHADERBUILD_SEEDS", "0:60").split(":")))
EXTREMES = [0, 1, 2, 3, 4, 64, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]


@cache
def original(name):
    stage, source = SOURCES[name.removesuffix("-O")]
    binary = compiled(source, stage, target="vulkan1.2")
    return optimised(binary) if name.endswith("-O") else binary


def packed(words):
    return struct.pack(f"<{len(words)}I", *words)


def words_of(binary):
    return list(struct.unpack(f"<{len(binary) // 4}I", binary))


def instructions_of(words):
    at, found = 5, []
    while at < len(words):
        found.append(words[at : at + (words[at] >> 16)])
        at += len(found[-1])
    return found


def damaged(binary, random):
    """Most changes keep the stream of instructions whole, so that they reach past the decoder."""
    words = words_of(binary)
    instructions = instructions_of(words)
    for _ in range(random.choice([1, 1, 1, 2, 4])):
        index = random.randrange(len(instructions))
        one, other = instructions[index], random.choice(instructions)
        at, kind = random.randrange(len(one)), random.randrange(10)
        if kind < 4 and at:
            one[at] = random.choice([random.randrange(words[3]), one[at] + 1, one[at] - 1]) % 2**32
        elif kind < 5:
            one[at] = random.choice([*EXTREMES, one[at] ^ 1 << random.randrange(32)])
        elif kind < 6:
            one[0] = len(one) << 16 | random.choice([other[0], one[0] + 1]) & 0xFFFF
        elif kind < 7:
            one[:] = [*one, random.randrange(words[3])] if at % 2 else one[: at + 1]
            one[0] = len(one) << 16 | one[0] & 0xFFFF
        elif kind < 8:
            del instructions[index]
        else:
            instructions.insert(random.randrange(len(instructions)), instructions.pop(index))
    return packed(words[:5] + [word for each in instructions for word in each])


def assert_located(error, binary):
    found = re.match(r"word (\d+): \S", error.diagnostics[0].message)
    assert found and int(found[1]) <= len(binary) // 4, error


@pytest.mark.parametrize("name", [*SOURCES, "flow-O", "textures-O"])
def test_damage_is_reported_or_harmless(name):
    refused = 0
    for seed in SEEDS:
        binary = damaged(original(name), Random(f"{name} {seed}"))
        print("seed", seed)
        try:
            module_of(binary)
        except ShaderError as error:
            assert_located(error, binary)
            refused += 1
            continue
        for target, options in [("glsl", {"vulkan": True, "version": 460}), ("hlsl", {})]:
            try:
                translate(binary, target, options=options)
            except ShaderError as error:
                assert error.diagnostics[0].message
    assert 0 < refused < len(SEEDS)


def test_every_truncation_is_reported():
    whole = original("vertex")
    for size in [*range(40), *range(40, len(whole), 4)]:
        with pytest.raises(ShaderError) as raised:
            check(whole[:size])
        assert_located(raised.value, whole[:size])


@pytest.mark.parametrize(
    ("index", "value", "message"),
    [
        (0, 0x6C736C67, "word 0: this is not SPIR-V"),
        (1, 0x10700, "word 1: this is SPIR-V 1.7, and only 1.0 to 1.6 can be read"),
        (3, 1, "word 7: the id %1 is outside the module's bound of 1"),
        (5, 17, "word 5: OpCapability has 0 words, and needs 2 at least"),
        (5, 0x2FFF0, "word 5: 65520 is no known opcode"),
        (5, 0xFFFF0011, "word 5: the module is cut short inside OpCapability"),
    ],
)
def test_the_message_names_the_word_and_the_cause(index, value, message):
    words = words_of(kernel("OpReturn"))
    words[index] = value
    assert error_of(packed(words)).startswith(message)


def test_a_huge_bound_costs_nothing():
    words = words_of(kernel("OpStore %p0 %1u\nOpReturn"))
    assert text_of(packed([*words[:3], 0xFFFFFFFF, *words[4:]])) == text_of(packed(words))


def chain(count, line):
    return "\n".join(line.format(n=n, last=n - 1) for n in range(1, count))


@pytest.mark.parametrize(
    ("declarations", "message"),
    [
        ("%t0 = OpTypeStruct %uint\n" + chain(99, "%t{n} = OpTypeStruct %t{last}"), "types nest"),
        (
            "%t0 = OpTypeStruct %uint\n" + chain(60, "%t{n} = OpTypeStruct %t{last} %t{last}"),
            "the type is too large",
        ),
        (
            "%t0 = OpTypeArray %uint %1u\n%c0 = OpConstantComposite %t0 %1u\n"
            + chain(
                30,
                "%t{n} = OpTypeArray %t{last} %2u\n"
                "%c{n} = OpConstantComposite %t{n} %c{last} %c{last}",
            ),
            "the constant has more than",
        ),
    ],
)
def test_declarations_that_would_explode_are_refused(declarations, message):
    assert message in error_of(kernel("OpReturn", declarations))


def test_nesting_is_limited():
    code = "%c = OpULessThan %bool %0u %1u\nOpBranch %h0\n"
    code += chain(
        1200,
        "%h{last} = OpLabel\nOpSelectionMerge %m{last} None\nOpBranchConditional %c %h{n} %m{last}",
    )
    code += "\n%h1199 = OpLabel\nOpReturn\n" + chain(1200, "%m{last} = OpLabel\nOpReturn")
    with pytest.raises(ShaderError, match="control flow nests more than 1023 deep"):
        check(kernel(code))


@pytest.mark.parametrize(
    "step",
    [
        "%v{n} = OpIAdd %uint %v{last} %v{last}",
        "%v{n} = OpIAdd %uint %v{last} %1u",
        "%q{n} = OpAccessChain %pWord %data %0u %v{last}\n%v{n} = OpLoad %uint %q{n}",
        "%v{n} = OpExtInst %uint %amd UMid3AMD %v{last} %2u %3u",
    ],
)
def test_a_long_chain_of_values_gives_text_of_its_own_size(step):
    code = "%v0 = OpLoad %uint %p0\n" + chain(1500, step) + "\nOpStore %p0 %v1499\nOpReturn"
    binary = kernel(code, capabilities='%amd = OpExtInstImport "SPV_AMD_shader_trinary_minmax"')
    assert len(translate(binary, "glsl")[0].code) < 4 * len(binary)


def test_recursion_is_refused():
    message = error_of(kernel("%r = OpFunctionCall %void %main\nOpReturn", "", 'OpName %main "f"'))
    assert message.endswith("OpFunctionCall: 'f' calls itself, which a shader may not")


def test_a_kernel_for_opencl_is_refused():
    text = "OpCapability Addresses\nOpCapability Kernel\nOpMemoryModel Physical32 OpenCL"
    assert "OpenCL kernel" in error_of(assembled(text, "spv1.0"))
