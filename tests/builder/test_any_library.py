"""After any edits to the modules of a WESL project, artifacts and messages equal a clean build's.

Each part of a file has a few versions, so that an earlier state often comes back in a new setting.
"""

import os
import random
import shutil

import pytest

import shaderbuild
from shaderbuild.builder.progress import Progress
from shaderbuild.builder.session import Session
from toy_project import ToyProject, run_jobs_inline

MAIN = """\
import package::a::*;
import package::b::shade;
@group(0) @binding(0) var<uniform> own: vec4f;
@fragment fn main() -> @location(0) vec4f {
    var value = first(own.x);
    @if(A) value += shade(own.y);
    @if(B) value += second() + again::c::deep();
    return vec4f(value);
}
"""
# The first version of each part is in the project at the start.
PARTS = {
    "main.wesl": [[MAIN, "\n" + MAIN, MAIN.replace("a::*;", "a::*; import package::c::*;")]],
    "a.wesl": [
        [
            "import package::c::deep;",
            "public import package::c::deep;",
            "import again::c::*;",
            "@if(A) import package::c::deep; @else import package::b::deep;",
            "import package::c::deep; diagnostic(off, derivative_uniformity);",
            "import package::c::deep; @if(B) enable f16;",
        ],
        [
            "fn first(x: f32) -> f32 { return x; }",
            "fn first(x: f32) -> f32 { return abs(x); }",
            "fn first(x: f32) -> f32 { return helper() * x; }",
            "fn first(x: f32) -> f32 { return deep() + gain + bias; }",
            "fn first(x: f32) -> f32 { var p: Pair; return p.x + level; }",
        ],
        [
            "@if(A) fn second() -> f32 { return 1.0; }\n@else fn second() -> f32 { return 0.5; }",
            "fn second() -> f32 { return sin(gain); }",
            "private fn second() -> f32 { return 2.0; }",
        ],
        ["fn helper() -> f32 { return 0.5; }", "private fn helper() -> f32 { return 3.0; }"],
        ["override gain = 1.0;", "@id(7) override gain = 2.0;", "const gain = 4.0;"],
        ["override bias = 1.0;", "override bias = gain * 2.0;"],
        ["struct Pair { x: f32 }", "struct Pair { @if(A) y: f32, x: f32 }", "alias Pair = vec2f;"],
        [f"@group({g}) @binding({b}) var<uniform> level: f32;" for g, b in ("01", "10", "00")],
        ["", "fn abs(x: f32) -> f32 { return x * 7.0; }"],
        ["", "@if(B) fn sin(x: f32) -> f32 { return x; }", "private const sin = 1;"],
        ["", "// A comment.\n", "const_assert true;", "@if(UNSET) fn hidden() {}"],
    ],
    "b.wesl": [
        ["", "public import package::c::shade;", "import package::c::*;"],
        [
            "fn shade(x: f32) -> f32 { return x * 0.5; }",
            "fn shade(x: f32) -> f32 { return helper() + abs(x); }",
            "fn shade(x: f32) -> f32 { return textureSample(image, near, vec2f(x)).x; }",
            "@diagnostic(off, unknown) fn shade(x: f32) -> f32 { return super::a::level; }",
            "",
        ],
        ["fn helper() -> f32 { return 6.0; }", "@if(A) fn helper() -> f32 { return 0.5; }"],
        ["fn deep() -> f32 { return 8.0; }", "\n\nfn deep() -> f32 { return 0.5; }"],
        [f"@group(2) @binding({n}) var image: texture_2d<f32>;" for n in (0, 30)],
        [f"@group(2) @binding({n}) var near: sampler;" for n in (1, 2)],
        ["", "fn abs(x: f32) -> f32 { return x; }", "@else const dangling = 1;"],
    ],
    "c.wesl": [
        ["", "// A comment.", "import package::a::gain;"],
        [
            "fn deep() -> f32 { return 0.5; }",
            "fn deep() -> f32 { return abs(-9.0); }",
            "fn deep() -> f32 { return package::a::helper(); }",
        ],
        ["fn shade(x: f32) -> f32 { return x + 0.5; }", ""],
        ["", "fn abs(x: f32) -> f32 { return x; }", "fn second() -> f32 { return 0.0; }"],
        ["", "", "", "fn broken( {", "const_assert false;", "fn deep() {}"],
    ],
}
TARGETS = [
    'format = "fussy"',
    'format = "wgsl"',
    'format = "fussy"\noptions.binding_preset = "sdl3"',
    'format = "glsl"\noptions.version = 330',
    'format = "hlsl"\noptions.line_directives = true',
]
TABLES = """
[project.libraries]
again = "link"
[[variants]]
sources = ["main.wesl"]
features = { A = [false, true], B = [false, true] }
"""
FUSSY = """
from shaderbuild.plugin import Compiled, CompilerMessage

def run(job):
    lines = enumerate(job.code.split("\\n"), 1)
    said = [CompilerMessage("warning", "half", n) for n, line in lines if "0.5" in line]
    return Compiled(job.code.encode(), said)
"""
COMMANDS = [["gc", "--max-size", "0"], ["verify"], ["clean"], ["explain"]]


class Modules(ToyProject):
    def __init__(self, folder, seed):
        super().__init__(folder)
        self.chance = random.Random(seed)
        self.texts = {name: [part[0] for part in parts] for name, parts in PARTS.items()}
        self.orders = {name: list(range(1, len(parts))) for name, parts in PARTS.items()}
        (self.folder / "link").symlink_to(".")
        compiler = "Compiler('fussy', lambda _: run, format='fussy', language='hlsl', suffix='.f')"
        self.plugin(FUSSY, compilers=compiler)
        target = TARGETS[seed % len(TARGETS)]
        self.configure(f"[targets.t]\n{target}{TABLES}", sources=["main.wesl"], root=".")
        for name in PARTS:
            self.save(name)

    def save(self, name):
        self.write(name, "\n".join(self.texts[name][n] for n in [0, *self.orders[name]]))

    def edit(self):
        name, n = self.chance.choice([(k, n) for k in PARTS for n in range(len(PARTS[k]))])
        if self.chance.random() < 0.3:
            name, n = self.chance.choice(list(PARTS)[1:]), 1  # What the source calls.
        first, *others = PARTS[name][n]
        is_undone = self.texts[name][n] != first and self.chance.random() < 0.6
        self.texts[name][n] = first if is_undone else self.chance.choice(others)
        if self.chance.random() < 0.2:
            self.chance.shuffle(self.orders[name])
        self.save(name)

    def disturb(self):
        if self.chance.random() < 0.5:
            self.command(*self.chance.choice(COMMANDS))
        else:
            for path in sorted(self.output.glob(".shaderbuild/[be]*/*")):
                if self.chance.random() < 0.3:
                    path.unlink()

    def build_afresh(self):
        copy = self.folder.with_name("copy")
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.folder, copy, symlinks=True, ignore=shutil.ignore_patterns("out"))
        return shaderbuild.build(copy)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SHADERBUILD_EXAMPLES", "5"))))
def test_an_incremental_build_equals_a_clean_one(tmp_path, monkeypatch, seed):
    run_jobs_inline(monkeypatch)
    project = Modules(tmp_path / "game", seed)
    with Session(str(project.config), eager=True) as session:
        assert session.build(Progress()).ok
        for _ in range(12):
            for _ in range(project.chance.choice([1, 1, 2])):
                project.edit()
            if project.chance.random() < 0.2:
                project.disturb()
            result = project.build() if project.chance.random() < 0.4 else session.build(Progress())
            if project.chance.random() < 0.5:
                session.record()
            clean = project.build_afresh()
            assert [each for each in result.artifacts if not each.stale] == clean.artifacts
            assert result.diagnostics == clean.diagnostics
            assert result.dependencies == clean.dependencies
            assert project.artifacts() == [vars(each) for each in result.artifacts]
