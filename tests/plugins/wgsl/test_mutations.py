"""A damaged source gives diagnostics, or else valid IR and a translation. Nothing else."""

import random
import re
from pathlib import Path

import pytest

import shaderbuild.testing
from shaderbuild import ShaderError, translate
from wgsl import module_of

TOKEN = re.compile(r"\s+|[\w.]+|.", re.DOTALL)
STRAYS = """
    ( ) [ ] { } < > , ; : . @ & * - ! = += << >> && -> _ 0 1u 1i 1.5 1h 0x 1e99 -1 4294967296 true
    var let const override fn struct alias loop continuing break continue return discard default
    array vec2 vec4f mat2x2 ptr atomic bool u32 f32 sampler bitcast select .x .xy [0] /* é \ud800
""".split()


def mutated(source, generator):
    tokens = TOKEN.findall(re.sub("//.*", "", source))
    solid = [index for index, token in enumerate(tokens) if not token.isspace()]
    for _ in range(generator.choice([1, 1, 2, 3])):
        index = generator.choice(solid)
        alike = [tokens[i] for i in solid if tokens[i][:1].isalnum() == tokens[index][:1].isalnum()]
        stray = generator.choice(STRAYS)
        options = ["", stray, f"{stray} {tokens[index]}", *generator.choices(alike, k=5)]
        tokens[index] = generator.choice(options)
    return "".join(tokens)


def survives(source):
    """Whether it is still valid."""
    try:
        module_of(source)
        translate(source, "hlsl")
    except ShaderError as error:
        assert any(each.severity == "error" for each in error.diagnostics)
        assert all(each.message and each.render() for each in error.diagnostics)
        return False
    return True


@pytest.mark.parametrize("seed", range(4))
def test_mutated_cases(seed):
    generator = random.Random(seed)
    paths = sorted(Path(shaderbuild.testing.__file__).parent.rglob("*.wgsl"))
    sources = [path.read_text("utf-8") for path in paths]
    verdicts = [survives(mutated(generator.choice(sources), generator)) for _ in range(500)]
    assert 10 < sum(verdicts) < 490
