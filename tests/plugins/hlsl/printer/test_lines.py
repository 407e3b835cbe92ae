import re

import pytest

from dxc import compile_translation
from shaderbuild.pipeline.host import default_host
from shaderbuild.pipeline.route import plan_route
from shaderbuild.pipeline.shader import Shader

SOURCE = """enable f16;
@group(0) @binding(0) var<storage, read_write> data: array<f16>;

@compute @workgroup_size(1)
fn main(@builtin(local_invocation_index) n: u32) {
    var first = n;


    if n > 2 {
        var second = n; var third = n;
    }
    data[first + 9] = 1;
}
"""


def translated(path, **options):
    route = plan_route(default_host(), "hlsl", options)
    shader = Shader.from_bytes(default_host(), path, SOURCE.encode(), route.options)
    return shader.translate(route, "main")


def as_a_compiler_counts(code):
    """Each line's file and number, by its text."""
    places, file, number = {}, None, 1
    for line in code.split("\n"):
        if directive := re.fullmatch(r'#line (\d+)(?: "(.*)")?', line):
            number, file = int(directive[1]), directive[2] or file
        else:
            places[line.strip()] = (file, number)
            number += 1
    return places


def test_each_statement_leads_to_its_source_line():
    made = translated("shaders/a.wgsl", line_directives=True)
    compile_translation(made, debug=True)
    places = as_a_compiler_counts(made.code)
    lines = ["uint first = n;", "if (n > 2u) {", "uint second = n;", "uint third = n;"]
    assert [places[line] for line in lines] == [("shaders/a.wgsl", n) for n in (6, 9, 10, 10)]
    assert places["data.GetDimensions(size);"][0] == "<generated>"


def test_they_add_nothing_but_directives():
    code = translated("a.wgsl", line_directives=True).code
    assert re.sub(r"#line .*\n", "", code) == translated("a.wgsl").code


@pytest.mark.parametrize("name", ['a"\n#error x\n', "C:\\new\\", "what??/a", "größe \u2028\r"])
def test_a_path_stays_text(name):
    made = translated(name + ".wgsl", line_directives=True)
    compile_translation(made)
    assert len(made.code.splitlines()) == translated("a.wgsl", line_directives=True).code.count(
        "\n"
    )
