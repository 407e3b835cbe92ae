"""Branches and loops come back as structured code, in which threads meet again where they should.

`tests/dxil_machine.py` is the judge of what the blocks compute. It interprets DXC's listing, and so
shares no code with the reader.
"""

import random
import struct
from pathlib import Path
from types import SimpleNamespace

import pytest

import shaderbuild.testing
from dxil_machine import run_dxil
from dxil_runs import assert_words, container, kernel, result_of, run_kernel
from shaderbuild import ir, translate
from shaderbuild.diagnostics import Source
from shaderbuild.plugin import ReadRequest
from shaderbuild_dxil.reader.read import read


def interpreted(code, given, count):
    places = {"given": "t", "result": "u"}
    reflection = {
        "bindings": [
            {"name": name, "target": {"class": letter, "space": 0, "register": 0}}
            for name, letter in places.items()
        ],
        "hidden": [],
        "workgroup_size": [1, 1, 1],
        "requirements": {},
    }
    made = SimpleNamespace(code=code, function="main", stage="compute", reflection=reflection)
    buffers = {"given": struct.pack(f"<{len(given)}I", *given), "result": bytes(4 * count)}
    return list(struct.unpack(f"<{count}I", run_dxil(made, buffers)["result"]))


def tangle(chooser, depth, in_loop):
    """Statements that leave by every way that HLSL has. `h` is a hash of the path taken."""

    def one():
        return f"step({chooser.randrange(99)}) % {chooser.randrange(2, 5)} == 0"

    def test():
        return chooser.choice([one(), f"{one()} && {one()}", f"{one()} || ({one()} && {one()})"])

    def inner(loop=in_loop):
        return "{ " + tangle(chooser, depth - 1, loop) + " }"

    name = f"i{depth}"
    kinds = [
        lambda: f"t = a; a = b; b = t + step({chooser.randrange(99)});",
        lambda: f"if ({test()} && h % 3 == 0) return a;",
        *[lambda: f"if ({test()}) {{ b ^= h; {chooser.choice(['break', 'continue'])}; }}"]
        * in_loop,
    ]
    if depth:
        kinds += 2 * [
            lambda: f"if ({test()}) {inner()} else {inner()}",
            lambda: f"[loop] for (uint {name} = 0; {name} < G(0); {name}++) {inner(True)}",
            lambda: (
                f"{{ uint {name} = 0; do {inner(True)} while (++{name} < G(0) && ({test()})); }}"
            ),
            lambda: (
                f"switch (h % 5) {{ case 0: case 3: {inner()} break; "
                f"case 1: {inner()} default: {inner()} }}"
            ),
        ]
    return " ".join(chooser.choice(kinds)() for _ in range(chooser.randrange(1, 4)))


@pytest.mark.parametrize("seed", range(12))
def test_tangled_control_flow_computes_what_the_interpreter_does(seed):
    declarations = f"""static uint h;
        uint step(uint n) {{ h = (h ^ n) * 16777619u; result.Store(0, h); return h >> 8; }}
        uint f(uint a, uint b) {{ uint t;
        {tangle(random.Random(seed), 3, False)} return a * 3 + b; }}"""
    body = "cursor = 1; [loop] for (uint n = 0; n < 8; n++) { h = G(1) + n; put(f(n, h)); put(h); }"
    expected = interpreted(kernel(body, declarations), [3, seed], 17)
    for optimization in (0, 3):
        run = run_kernel(body, [3, seed], 17, declarations, optimization=optimization)
        assert (result_of(run), run.undefined) == (expected, False)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        # The threads come to the block by two ways.
        ("if (G(thread) == 1 || given.Load(4 * G(thread)) == 3) put(WaveActiveSum(1));",
         [2, 0, 2, 0]),
        # They leave the loop in different rounds, and by different exits.
        ("""uint i = 0; for (; i < G(thread); i++) if (G(i) == 2) { result.Store(64, i); break; }
            put(WaveActiveSum(i));""", [3] * 4),
        # Each is alone in the round in which it leaves.
        ("for (;;) if (WaveReadLaneFirst(G(thread)) == G(thread)) { put(WaveActiveSum(1)); break; "
         "}", [1] * 4),
        # Those that skip a part of a round are back for the rest of it.
        ("""uint sum = 0; for (uint i = 0; i < G(1); i++) {
                if (G(thread) > i && G(i) != 0) result.Store(64, i); sum += WaveActiveSum(1); }
            put(sum);""", [8] * 4),
    ],
)  # fmt: skip
def test_threads_meet_again(body, expected):
    assert_words(body, [1, 2, 4, 0, 3], expected, threads=4)


def depth_of(body):
    return max((1 + depth_of(inner) for each in body for inner in each.blocks()), default=0)


def test_a_long_chain_of_exits_does_not_nest_deeply():
    body = " ".join(f"if (G(0) == {n * n}) return; result.Store(0, {n});" for n in range(300))
    dxil = container(kernel(body), optimization=1)
    module = read(ReadRequest(source=Source("a.dxil", data=dxil), options={}))
    assert depth_of(module.functions[0].body) < 64
    assert_words(body, [250 * 250], [249], optimization=1)


def test_a_plain_loop_needs_no_flag():
    dxil = container(kernel("for (uint i = 0; i < G(0); i++) if (G(i) > 2) put(i); put(9);"))
    module = read(ReadRequest(source=Source("a.dxil", data=dxil), options={}))
    assert "reached" not in ir.to_text(module)


def test_barriers_stay_uniform_by_wgsls_analysis():
    cases = Path(shaderbuild.testing.__file__).with_name("cases")
    (hlsl,) = translate((cases / "kernel_tiled_matmul.wgsl").read_text(encoding="utf-8"), "hlsl")
    (wgsl,) = translate(container(hlsl.code), "wgsl")
    assert "workgroupBarrier()" in wgsl.code
    assert shaderbuild.check(wgsl.code) == []
