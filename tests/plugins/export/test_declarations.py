"""The C and the Rust that is exported, through real compilers. Offsets are by WGSL's rules."""

import json

import pytest

import shaderbuild
from native import STRICT, run, write

C_PROGRAM = r"""
#include <stdio.h>
#include "shaders.h"
#include "shaders_artifacts.h"
int main(void) {
    const shaders_artifact *found =
        shaders_find("shaders/lit.wesl", "main", "d3d12", "WIDTH=16,SHADOWS=true");
    printf("%d %d %d %d %u %u\n", (int)offsetof(shaders_lit_Scene, Time),
           (int)offsetof(shaders_lit_Scene, corners[1]), (int)offsetof(shaders_lit_Scene, near_1),
           (int)sizeof(shaders_lit_Light), SHADERS_LIT_SCENE_LIGHTS_OFFSET,
           SHADERS_LIT_SCENE_LIGHTS_STRIDE);
    printf("%u %u %u %u %u\n", SHADERS_LIT_SCENE_GROUP, SHADERS_LIT_SCENE_D3D12_REGISTER,
           SHADERS_LIT_SHADE_INPUT_UV_LOCATION, SHADERS_LIT_MAIN_WORKGROUP_SIZE_Y,
           found->workgroup_size[0]);
    printf("%d %d\n", !shaders_find("shaders/lit.wesl", "main", "d3d12", "WIDTH=16"),
           !shaders_find("shaders/a*/\"b\"?\?-\303\251.wgsl", "main", "d3d12", ""));
    printf("%s", (const char *)found->code);
    return 0;
}
"""
RUST_PROGRAM = r"""
#[path = "out/rust/shaders.rs"] mod shaders;
use shaders::{find, lit};
use std::mem::{offset_of, size_of};
fn main() {
    let found = find("shaders/lit.wesl", "main", "d3d12", "WIDTH=16,SHADOWS=true").unwrap();
    let scene = lit::Scene { box_1: 1.0, ..lit::Scene::ZERO };
    let second = scene.corners[1].as_ptr() as usize - &scene as *const _ as usize;
    println!("{} {} {} {} {} {}", offset_of!(lit::Scene, _Time), second,
        offset_of!(lit::Scene, near), size_of::<lit::Light>(),
        lit::SCENE_LIGHTS_OFFSET, lit::SCENE_LIGHTS_STRIDE);
    println!("{} {} {} {} {}", lit::SCENE_GROUP, lit::SCENE_D3D12_REGISTER,
        lit::SHADE_INPUT_UV_LOCATION, lit::MAIN_WORKGROUP_SIZE_Y, found.workgroup_size[0]);
    println!("{} {}", find("shaders/lit.wesl", "main", "d3d12", "WIDTH=16").is_none() as u8,
        find("shaders/a*/\"b\"??-\u{e9}.wgsl", "main", "d3d12", "").is_none() as u8);
    print!("{}", std::str::from_utf8(found.code).unwrap());
}
"""
COMMANDS = {
    "c": ["gcc", "-std=c11", *STRICT, "-Iout", "main.c", "-o", "main"],
    "gnu c": ["gcc", "-std=gnu17", *STRICT, "-Iout", "main.c", "-o", "main"],
    "c++": ["g++", "-std=c++11", *STRICT, "-Iout", "-xc++", "main.c", "-o", "main"],
    "rust": ["rustc", "--edition=2021", "-Dwarnings", "main.rs"],
}


@pytest.mark.parametrize("language", COMMANDS)
def test_a_program_sees_the_shaders_layout(game, built, language):
    write(game, {"main.c": C_PROGRAM, "main.rs": RUST_PROGRAM})
    run(*COMMANDS[language], cwd=game)
    wanted = ("main", {"SHADOWS": True, "WIDTH": 16})
    (artifact,) = [each for each in built.artifacts if (each.entry_point, each.variant) == wanted]
    code = (built.output / artifact.path).read_text()
    assert run("./main", cwd=game) == "4 80 136 32 160 32\n1 2 3 2 16\n1 0\n" + code


def test_a_packed_struct_trips_an_assertion(game, built):
    header = built.output / "shaders.h"
    header.write_text(header.read_text().replace("uint8_t pad8[8];", ""))
    assert "static assertion failed" in run("gcc", "-fsyntax-only", header, cwd=game, fails=True)


def test_what_differs_among_variants_is_no_constant(built):
    header = (built.output / "shaders.h").read_text()
    assert "/* SHADERS_LIT_MAIN_WORKGROUP_SIZE_X differs among the variants. */" in header
    assert 'with "SHADOWS=true". */\ntypedef struct shaders_lit_Light_1 {' in header


def test_an_edit_to_code_leaves_the_interface_header_alone(game, built):
    def stamps():
        return [(built.output / n).stat().st_mtime_ns for n in ("shaders.h", "shaders_artifacts.h")]

    before, source = stamps(), game / "shaders" / "lit.wesl"
    source.write_text(source.read_text("utf-8").replace("near = 1", "near = 2"), "utf-8")
    assert shaderbuild.build(game, jobs=1).changed
    assert [old == new for old, new in zip(before, stamps(), strict=True)] == [True, False]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ('targets = ["d3d11"]', "did you mean 'd3d12'"),
        ('path = "../shaders.h"', "no file inside the output folder"),
        ('prefix = "my-game"', "not a name that C allows"),
    ],
)
def test_a_wrong_option(game, option, message):
    config = game / "shaderbuild.toml"
    config.write_text(config.read_text().replace("[exports.c]", f"[exports.c]\n{option}"))
    with pytest.raises(shaderbuild.UsageError, match=message):
        shaderbuild.build(game, jobs=1)


@pytest.mark.corpus
def test_the_structs_of_real_shaders_compile(corpus, tmp_path):
    sources = json.dumps([f"{corpus.resolve()}/real/**/*.wgsl"])
    config = f"""
        project = {{ sources = {sources}, output = "out" }}
        targets.d3d12 = {{ format = "hlsl", options = {{ keep_overrides = true }} }}
        exports = {{ c = {{}}, rust = {{}} }}
    """
    main = '#include "shaders.h"\n#include "shaders_artifacts.h"\nint main(void) { return 0; }\n'
    rust = 'include!("out/shaders.rs"); fn main() {}'
    write(tmp_path, {"shaderbuild.toml": config, "main.c": main, "main.rs": rust})
    result = shaderbuild.build(tmp_path)
    assert result.ok
    assert len({artifact.source for artifact in result.artifacts}) == 260
    assert (result.output / "shaders.h").read_text().count("typedef struct") > 260
    for command in COMMANDS.values():
        run(*command, cwd=tmp_path)
