"""GLSL as a source, through glslang's library and through its executable."""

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
