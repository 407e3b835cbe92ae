"""Time and memory of WGSL -> HLSL for generated shaders of many shapes, at two sizes.

    python benchmarks/large_shaders.py [--python PYTHON] [--size BYTES] [SHAPE ...]

Each translation has a fresh process. `table.py` shows the sum and the worst of these.
"""

from __future__ import annotations

import argparse
import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from rows import Bench, Row

SIZE = 2_000_000
GROWTH = 10

_DATA = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;\n"
_MAIN = "@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) id: u32)"


def _each(pattern: str, count: int) -> str:
    """A line for each number: `#` is the number, and `$` the one before. Each has six digits, so
    that ten times the lines are ten times the text."""
    numbers = range(100_001, 100_001 + count)
    return "".join(pattern.replace("#", str(n)).replace("$", str(n - 1)) + "\n" for n in numbers)


def _compute(declarations: str, body: str) -> str:
    return f"{_DATA}{declarations}{_MAIN} {{\nvar x = data[id];\n{body}data[id] = x;\n}}\n"


def many_functions(count: int) -> str:
    function = """fn shade#(normal: vec3f, seed: u32) -> u32 {
    var light = vec3f(0.0);
    for (var i = 0u; i < 4u; i++) {
        let direction = normalize(vec3f(f32(i), f32(data[seed + i]), #.0));
        light += max(dot(normal, direction), 0.0) * direction;
    }
    return u32(light.x + light.y) / seed;
}"""
    return _compute(_each(function, count), _each("x = shade#(vec3f(f32(x)), x);", count))


def deep_calls(count: int) -> str:
    """The barrier at the bottom makes each level's control flow matter."""
    first = "fn f100000(p: ptr<storage, array<u32>, read_write>, n: u32) { storageBarrier(); }\n"
    level = """fn f#(p: ptr<storage, array<u32>, read_write>, n: u32) {
    if n > 0u { f$(p, n - 1u); }
    p[n] += #u;
}"""
    return _compute(first + _each(level, count), f"f{100_000 + count}(&data, 9u);\n")


def one_function(count: int) -> str:
    step = """var sum# = 0;
for (var i = 0; i < 8; i++) {
    if data[i] == x { continue; }
    sum# += i32(data[x]) << u32(i);
}
if limit > #u { workgroupBarrier(); } else { x ^= u32(sum#); }"""
    return _compute("@group(0) @binding(1) var<uniform> limit: u32;\n", _each(step, count))


def many_lets(count: int) -> str:
    step = "let v# = v$ * 1664525u + (v$ >> 16u) + data[v$ & 63u];"
    return _compute("", f"let v100000 = x;\n{_each(step, count)}x = v{100_000 + count};\n")


def one_expression(count: int) -> str:
    return _compute("", f"x = x{_each(' + data[#] * x', count)};\n")


def minified(count: int) -> str:
    """Nearly every character is a token, which is the worst case for memory."""
    return _compute("", "x+=x*x-x;if x>1{x/=x;}" * count)


def else_ifs(count: int) -> str:
    return _compute("", f"if x == 0u {{}}\n{_each('else if x == #u { x = data[#] + id; }', count)}")


def switch(count: int) -> str:
    case = "case #u: { let old = data[#]; data[#] = x / old; x = min(old, id) * 3u + (x >> 2u) + "
    case += "countOneBits(old); if x == id { break; } x++; }"
    return _compute("", f"switch x {{\n{_each(case, count)}default: {{}}\n}}\n")


def many_globals(count: int) -> str:
    declarations = """struct Material# { tint: vec4f, transform: mat3x3f, flags: u32 }
@group(1) @binding(# - 100000) var<uniform> material#: Material#;
@group(2) @binding(# - 100000) var<storage> materials#: array<Material#>;
@group(3) @binding(# - 100000) var image#: texture_2d<u32>;
override scale# = 2u;
var<private> total# = scale#;
var<workgroup> tile#: array<u32, 2>;"""
    use = """total# += material#.flags + materials#[x].flags + tile#[1];
x = textureLoad(image#, vec2(total#), 0).x;"""
    return _compute(_each(declarations, count), _each(use, count))


def constant_table(count: int) -> str:
    table = f"const TABLE = array(\n{_each('vec4(0.#, -1.#, 2.#, 3.#),', count)});\n"
    return _compute(table, _each("x = u32(TABLE[x].y);", count // 20))


def entry_points(count: int) -> str:
    shared = "fn mixed(x: u32) -> u32 { return (x ^ (x >> 16u)) * 0x45d9f3bu; }\n"
    kernel = """@group(0) @binding(# - 100000) var<storage, read_write> data#: array<u32>;
fn step#(i: u32) { data#[i] = mixed(data#[i] + #u); }
@compute @workgroup_size(64) fn main#(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&data#) { step#(id.x); }
}"""
    return shared + _each(kernel, count)


SHAPES: dict[str, Callable[[int], str]] = {
    each.__name__: each
    for each in (
        *(many_functions, deep_calls, one_function, many_lets, one_expression, minified),
        *(else_ifs, switch, many_globals, constant_table, entry_points),
    )
}


def generate(shape: str, size: int) -> str:
    """A valid shader of about `size` characters."""
    make = SHAPES[shape]
    return make(size * 100 // (len(make(200)) - len(make(100))))


@dataclass(frozen=True)
class Figures:
    """CPU seconds for the small shader and for the large one, and the large one's peak memory."""

    small_seconds: float
    large_seconds: float
    megabytes: float

    @property
    def ratio(self) -> float:
        return self.large_seconds / self.small_seconds


def _translate_here(target: str) -> None:
    import shaderbuild

    source = sys.stdin.read()
    # The small one of each shape loads every module that the large one needs.
    for make in SHAPES.values():
        shaderbuild.translate(make(20), target)
    start = time.process_time()
    shaderbuild.translate(source, target)
    seconds = time.process_time() - start
    json.dump([seconds, _peak_bytes() / 1e6], sys.stdout)


def _peak_bytes() -> int:
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # There `ru_maxrss` would start from the peak of the parent.
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM"))


def _afresh(python: str, source: str, target: str) -> tuple[float, float]:
    command = [python, __file__, "--serve", target]
    seconds, megabytes = json.loads(subprocess.check_output(command, input=source, text=True))
    return seconds, megabytes


def measure(
    python: str = sys.executable,
    shapes: Iterable[str] = SHAPES,
    size: int = SIZE,
    rounds: int = 3,
    target: str = "hlsl",
) -> dict[str, Figures]:
    """Each shape at `size` and at a tenth of it, with the build that `python` has installed."""
    figures = {}
    for shape in shapes:
        small, large = generate(shape, size // GROWTH), generate(shape, size)
        tries = []
        for _ in range(rounds):
            # A machine's speed drifts, and the best of short runs would catch its fastest moment.
            before, own, after = (_afresh(python, each, target) for each in (small, large, small))
            tries.append(Figures((before[0] + after[0]) / 2, *own))
        figures[shape] = sorted(tries, key=lambda each: each.ratio)[rounds // 2]
    return figures


def rows(bench: Bench) -> Iterator[Row]:
    figures = measure(rounds=bench.rounds)
    small = sum(each.small_seconds for each in figures.values())
    large = sum(each.large_seconds for each in figures.values())
    yield Row(f"Shaders of 2 MB, in {len(figures)} shapes", large, "200 KB", small)
    shape, worst = max(figures.items(), key=lambda item: item[1].ratio)
    work = f"The worst shape, `{shape}`"
    yield Row(work, worst.large_seconds, "200 KB", worst.small_seconds)
    shape, worst = max(figures.items(), key=lambda item: item[1].megabytes)
    yield Row(f"The most memory, `{shape}`", worst.megabytes, "the limit", 400, unit="MB")


def main(arguments: Sequence[str]) -> None:
    if arguments[:1] == ["--serve"]:
        _translate_here(arguments[1])
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--python", default=sys.executable, help="of the build to measure")
    parser.add_argument("--size", type=int, default=SIZE, help="of the large shader, in bytes")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--target", default="hlsl", choices=["hlsl", "glsl", "wgsl"])
    given = parser.parse_args(arguments)
    if unknown := [shape for shape in given.shapes if shape not in SHAPES]:
        parser.error(f"there is no shape '{unknown[0]}'")
    if given.rounds < 1 or given.size < 20_000:
        parser.error("it takes one round and 20,000 bytes at least")
    small, large = f"{given.size / GROWTH / 1e3:,.0f} KB", f"{given.size / 1e3:,.0f} KB"
    print(f"{'CPU seconds':16}{small:>10}{large:>10}{'ratio':>8}{'peak MB':>9}")
    for shape in given.shapes or SHAPES:
        each = measure(given.python, [shape], given.size, given.rounds, given.target)[shape]
        times = f"{each.small_seconds:10.3f}{each.large_seconds:10.3f}"
        print(f"{shape:16}{times}{each.ratio:8.1f}{each.megabytes:9.0f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
