"""GLSL as a source, through glslang's library and through its executable."""

import json
import re

import pytest

from glslang import tool_path
from toy_project import ToyProject, run_jobs_inline

TABLES = """[targets.web]
format = "wgsl"
[[source_options]]
sources = ["**"]
include_folders = ["first", "second"]
defines = { HALF = 0.5 }
"""
MAIN = "layout(location = 0) out highp vec4 color;\nvoid main() { color = vec4(VALUE); }\n"


@pytest.fixture(params=["library", "executable"])
def project(request, tmp_path, monkeypatch):
    run_jobs_inline(monkeypatch)
    executable = tool_path("glslang")
    if request.param == "executable":
        (tmp_path / "glslang").symlink_to(executable)
    project = ToyProject(tmp_path)
    tools = '[tools]\nglslang = "glslang"\n' * (request.param == "executable")
    project.configure(TABLES + tools, sources=["s/*.frag*"], plugins=[])
    return project


def test_an_include_or_its_shadow_rebuilds_exactly_its_users(project):
    guarded = '#ifndef VALUE\n#define VALUE HALF\n#include "value.glsl"\n#endif // no line break'
    project.write("second/value.glsl", guarded)
    project.write("s/a.frag", '/* a\r\n*/ #version 450\r\n#include "value.glsl" /*\r\n*/\n' + MAIN)
    dead = '#if 0\n#include "value.glsl"\n#endif\n/*\n#include "value.glsl"\n*/\n'
    project.write("s/b.frag.glsl", f"#version 450\n{dead}#define VALUE 1\n{MAIN}")
    assert project.work() == (2, 0)
    assert "0.5" in (project.output / project.artifacts()[0]["path"]).read_text()
    for value, folder in enumerate(["second", "first", "s"], 42):
        project.write(f"{folder}/value.glsl", f"#define VALUE {value}\n")
        assert project.work() == (1, 0)
        assert str(value) in (project.output / project.artifacts()[0]["path"]).read_text()


@pytest.mark.parametrize("version", ["450", "310 es", "150"])
@pytest.mark.parametrize(
    ("included", "place", "cause"),
    [
        ("\n\nint f() { return gone; }", ("first/a b.h", 3), "'gone' : undeclared"),
        ("", ("s/a.frag", 4), "'VALUE' : undeclared"),
        ("\n#include <lost.h>", ("first/a b.h", 2), "<lost.h> was not found"),
    ],
)
def test_errors_point_at_the_file_that_was_written(project, version, included, place, cause):
    project.write("first/a b.h", included)
    project.write("s/a.frag", f'#version {version}\n#include "a b.h"\n\nhighp float x = VALUE;\n')
    error = project.build().diagnostics[0]
    assert (error.path, error.line) == place
    assert cause in error.message


def test_a_refusal_by_the_target_points_into_the_include(project):
    project.write("first/wide.h", "\nfloat f(float x) {\n  return float(double(x) * 1.5LF);\n}\n")
    lines = '#version 450\n#include "wide.h"\n#define VALUE f(gl_FragCoord.x)\n'
    project.write("s/a.frag", lines + MAIN)
    error = project.build().diagnostics[0]
    assert (error.path, error.line) == ("first/wide.h", 3)


@pytest.mark.parametrize("project", ["library"], indirect=True)
def test_a_file_that_includes_itself(project):
    project.write("s/a.frag", '#version 450\n#include "loop.h"\n')
    project.write("s/loop.h", '#include "loop.h"')
    assert "does a file include itself?" in project.build().diagnostics[0].message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(project, encoding):
    includes = '#include "..\\first\\a b\\v.h"\n#include <a b/v.h>\n'
    files = {
        "s/my shader.frag": f"// ©\n#version 450\n{includes}{MAIN}",
        "first/a b/v.h": "#pragma once\nconst float VALUE = \\\n  41 + 1;\n",
    }
    for path, text in files.items():
        project.write(path, "").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    result = project.build()
    assert not result.diagnostics
    assert "42" in (project.output / result.artifacts[0].path).read_text()


VERTEX = """#version 330
layout(std140) uniform Camera { mat4 view; };
uniform float scale;
out vec2 uv; out mat3 basis; out Extra { vec2 more; };
void main() { gl_Position = view[gl_VertexID] * scale; }
"""
FRAGMENT = """#version 330
uniform float scale;
uniform Material { vec4 tint; };
layout(std140) uniform Camera { mat4 view; };
uniform sampler2D sampler;
in vec3 unused; in Extra { vec2 more; }; in vec2 uv;
out vec4 color;
void main() { color = view * tint * scale * texture(sampler, uv + more); }
"""


def numbers(project, result):
    assert result.ok, result.diagnostics
    reflection = json.loads((project.output / result.artifacts[0].reflection).read_text())
    locations = {each["name"]: each["location"] for each in reflection["inputs"]}
    return locations | {e["name"]: (e["group"], e["binding"]) for e in reflection["bindings"]}


def reconfigure(project, line):
    config = project.folder / "shaderbuild.toml"
    config.write_text(
        config.read_text().replace('"wgsl"', '"spirv"').replace("defines =", f"{line}\ndefines =")
    )


def test_opengls_stages_agree_by_name_and_follow_an_edit(project):
    reconfigure(project, "")
    project.write("s/a.vert", VERTEX)
    project.write("s/a.frag", FRAGMENT)
    result = project.build()
    assert not result.diagnostics
    # The vertex stage has Extra, basis and uv at 0, 1 and 4, and its own uniforms at binding 1.
    resources = {
        "Camera": (0, 0),
        "FragmentUniforms": (0, 2),
        "Material": (0, 3),
        "sampler": (1, 0),
    }
    assert numbers(project, result) == {"Extra": 0, "uv": 4, **resources}
    project.write("s/a.vert", VERTEX.replace("mat3", "mat2"))
    assert numbers(project, project.build())["uv"] == 3


@pytest.mark.parametrize("project", ["library"], indirect=True)
@pytest.mark.parametrize(
    ("option", "is_ok", "cause"),
    [
        ("", True, "no earlier stage of the same name"),
        ('previous_stage = ["b.vert", "c.vert"]', False, "'uv' at different locations"),
        ('previous_stage = ["d.vert"]', False, "'uv' is not an output of d.vert"),
        ('previous_stage = ["e.vert"]', False, "from e.vert, which does not compile"),
        ('previous_stage = ["f.vert"]', False, "f.vert, which does not exist"),
        ('dialect = "vulkan"', False, "non-opaque uniforms outside a block"),
    ],
)
def test_where_opengls_stages_may_not_agree(project, option, is_ok, cause):
    reconfigure(project, option)
    edits = {"b": ("", ""), "c": ("mat3", "mat2"), "d": ("uv", "st"), "e": ("main", "")}
    for name, edit in edits.items():
        project.write(f"{name}.vert", VERTEX.replace(*edit))
    project.write("s/a.frag", FRAGMENT)
    result = project.build()
    assert result.ok == is_ok
    assert cause in result.diagnostics[0].message


STATED_VERTEX = """#version 450
layout(location = 0) out vec2 uv;
{}
void main() {{ gl_Position = vec4({}); }}
"""
STATED_FRAGMENT = f"""#version 450
layout(binding = 0) uniform sampler2D albedo;
layout(location = 0) in vec2 uv;
#define VALUE texture(albedo, uv)
{MAIN}"""


@pytest.mark.parametrize("project", ["library"], indirect=True)
def test_a_stage_that_passes_as_either_follows_the_one_before(project):
    reconfigure(project, "")
    project.write("s/a.frag", STATED_FRAGMENT)
    for declaration, group in [
        ("uniform float scale;", 1),  # VertexUniforms is binding 0 of group 0.
        ("layout(binding = 1) uniform Scale { float scale; };", 0),
        ("a mistake", 0),
    ]:
        project.write("s/a.vert", STATED_VERTEX.format(declaration, "scale"))
        assert numbers(project, project.build())["albedo"] == (group, 0)


@pytest.mark.parametrize("project", ["library"], indirect=True)
def test_an_opengl_stage_after_one_that_was_numbered_as_vulkans(project):
    reconfigure(project, "")
    heights = "layout(binding = 0) uniform sampler2D heights;", "textureLod(heights, vec2(0), 0)"
    project.write("s/a.vert", STATED_VERTEX.format(*heights))
    project.write("s/a.frag", f"#version 450\nuniform float VALUE;\n{MAIN}")
    result = project.build()
    assert not result.ok
    assert "s/a.vert passes as Vulkan's, which has 'heights'" in result.diagnostics[0].message
    reconfigure(project, 'dialect = "opengl"')
    assert numbers(project, project.build()) == {"FragmentUniforms": (0, 0)}


@pytest.mark.parametrize("project", ["library"], indirect=True)
def test_a_location_that_only_the_later_stage_states(project):
    reconfigure(project, "")
    project.write("s/a.vert", VERTEX)
    project.write("s/a.frag", STATED_FRAGMENT)
    assert (
        "'uv' has a location here, and none in s/a.vert" in project.build().diagnostics[0].message
    )


def test_opengls_stated_bindings_keep_their_numbers_in_a_group_of_their_kind(project):
    reconfigure(project, "")
    project.write(
        "s/a.frag",
        """#version 450
    layout(binding = 3) uniform Tint { vec4 tint; };
    layout(binding = 3) uniform sampler2D albedo;
    layout(binding = 3) buffer Data { vec4 data; };
    layout(binding = 3, rgba8) uniform image2D image;
    layout(location = 5) in vec2 uv;
    #define VALUE tint * data * texture(albedo, uv) * imageLoad(image, ivec2(0))
    """
        + MAIN,
    )
    groups = {"Tint": (0, 3), "albedo": (1, 3), "Data": (2, 3), "image": (3, 3)}
    assert numbers(project, project.build()) == {"uv": 5, **groups}


@pytest.mark.parametrize("project", ["library"], indirect=True)
@pytest.mark.parametrize(
    ("action", "cause"),
    [("kill -SEGV $$", "signal 11"), ("exec sleep 20", "did not finish in 2 s")],
)
def test_a_compiler_that_crashes_or_hangs_fails_only_that_source(project, action, cause):
    script = f"#!/bin/sh\nif grep -q FATAL shader.frag; then {action}; fi\n"
    project.write("broken", f'{script}exec "{tool_path("glslang")}" "$@"\n').chmod(0o755)
    project.configure(
        TABLES + '[tools]\nglslang = "broken"\n', sources=["s/*"], plugins=[], timeout=2
    )
    project.write("s/a.frag", "#version 450\n// FATAL\n")
    project.write("s/b.frag", "#version 450\n#define VALUE 1\n" + MAIN)
    run = project.command("check")
    assert "2 files: 1 error" in run.out
    assert re.search(f"a.frag: error: .*{cause}", run.err)
