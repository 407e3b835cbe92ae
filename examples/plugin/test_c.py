import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from needs import missing, tools_needed
from shaderbuild import ShaderError
from shaderbuild.plugin.kit import Kit

kit = Kit([Path(__file__).with_name("shaderbuild_example")])

OUT = "@group(0) @binding(0) var<storage, read_write> out: array<i32>;\n"
MAIN = "@compute @workgroup_size(1) fn main()"


@pytest.fixture
def run(tmp_path):
    """Run a shader on the buffers of group 0, and give what the first holds afterwards."""
    if not shutil.which("cc"):
        missing("there is no C compiler, `cc`")

    def run(source, *buffers, groups="1, 1, 1", **arguments):
        lines = [kit.translate(source, "c", **arguments)[0].code, "#include <stdio.h>"]
        lines.append("int main(void) {")
        for n, data in enumerate(buffers):
            lines.append(f"_Alignas(4) unsigned char b{n}[] = {{{', '.join(map(str, data))}}};")
            lines.append(f"buffer_0_{n}.data = b{n}; buffer_0_{n}.size = sizeof b{n};")
        lines.append(f"dispatch({groups}); fwrite(b0, 1, sizeof b0, stdout); }}")
        (tmp_path / "a.c").write_text("\n".join(lines))
        subprocess.run(["cc", "-O2", "-Werror", "a.c", "-o", "a", "-lm"], cwd=tmp_path, check=True)
        return subprocess.run([tmp_path / "a"], capture_output=True, check=True, timeout=20).stdout

    return run


def ints(*values):
    return struct.pack(f"{len(values)}i", *values)


def test_each_invocation_has_its_ids_and_its_own_private_variables(run):
    source = """
        var<private> sum = 7u;
        @compute @workgroup_size(2, 3)
        fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) i: u32,
                @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) count: vec3u) {
          sum += i * 10 + dot(group.xy, vec2(100, 1000));
          out[id.y * count.x * 2 + id.x] = i32(sum);
        }"""
    cells = [(x, y) for y in range(6) for x in range(4)]
    expected = [7 + (y % 3 * 2 + x % 2) * 10 + x // 2 * 100 + y // 3 * 1000 for x, y in cells]
    assert run(OUT + source, bytes(96), groups="2, 2, 1") == ints(*expected)


def test_buffers_have_the_layout_of_wgsl_and_keep_their_padding(run):
    source = f"""
        struct Item {{ id: u32, at: vec3f }}
        struct List {{ count: u32, items: array<Item> }}
        @group(0) @binding(0) var<storage, read_write> list: List;
        @group(0) @binding(1) var<uniform> turn: mat2x3f;
        {MAIN} {{
          list.count = arrayLength(&list.items);
          for (var i = 0u; i < list.count; i++) {{
            list.items[i] = Item(i, turn * vec2(f32(i), 1));
          }}
        }}"""
    expected = ints(2, -1, -1, -1)
    for i in range(2):
        expected += struct.pack("4i3fi", i, -1, -1, -1, i + 4, 2 * i + 5, 3 * i + 6, -1)
    assert run(source, b"\xff" * 80, struct.pack("8f", 1, 2, 3, 0, 4, 5, 6, 0)) == expected


def test_control_flow_and_pointers(run):
    source = f"""
        fn next(n: ptr<function, i32>) -> bool {{ (*n)++; return *n < 9; }}
        {MAIN} {{
          var n = 0;
          while next(&n) {{
            switch n % 3 {{ case 0 {{ continue; }} case 1 {{ out[0] += n; }} default {{ break; }} }}
            loop {{ out[1] += n; continuing {{ break if out[1] > n * n; }} }}
          }}
        }}"""
    total = 0
    for n in (1, 2, 4, 5, 7, 8):
        total += n
        while total <= n * n:
            total += n
    assert run(OUT + source, bytes(8)) == ints(1 + 4 + 7, total)


def test_what_c_leaves_undefined_has_the_result_of_wgsl(run):
    source = f"""{MAIN} {{
        let low = out[0]; let zero = out[1];
        out[0] = low / (zero - 1); out[1] = 5 / zero; out[2] = abs(low); out[3] = low - 1;
        out[4] = 1 << u32(zero + 33); out[5] = i32(f32(low) * 4); out[zero + 99] = 6;
    }}"""
    low = -(2**31)
    assert run(OUT + source, ints(low, *[0] * 6)) == ints(low, 5, low, 2**31 - 1, 2, low, 6)


@tools_needed()
def test_a_glsl_source(run):
    source = """#version 450
        layout(local_size_x = 4) in;
        layout(std430, binding = 0) buffer Out { float values[]; };
        layout(std140, binding = 1) uniform In { float weights[2]; };
        void scale(inout vec2 v) { v.yx *= vec2(weights[1], weights[0]); }
        void main() {
          uint i = gl_GlobalInvocationID.x;
          vec2 v = vec2(values[i], values.length());
          scale(v);
          values[i] = isnan(v.x) ? 0.0 : mod(v.x, 5.0) + v.y;
        }"""
    values, weights = (-3, 1, 2, 8), struct.pack("8f", 2, 0, 0, 0, 10, 0, 0, 0)
    result = run(source, struct.pack("4f", *values), weights, language="comp")
    assert struct.unpack("4f", result) == tuple(x * 2 % 5 + 4 * 10 for x in values)


@pytest.mark.parametrize(
    ("source", "what"),
    [
        (f"{MAIN} {{\nworkgroupBarrier(); }}", "built-in 'workgroupBarrier'"),
        (f"\nvar<workgroup> w: u32;\n{MAIN} {{ w = 1; }}", "workgroup memory"),
        (f"enable f16; {MAIN} {{\nvar h = 1h; }}", "type 'f16'"),
        ("\n@fragment fn main() {}", "fragment shaders"),
        (
            "@group(0) @binding(0) var t: texture_2d<f32>;\n"
            f"{MAIN} {{ var size = textureDimensions(t); }}",
            "type 'texture_2d<f32>'",
        ),
    ],
)
def test_what_it_cannot_write_is_refused_at_its_line(source, what):
    with pytest.raises(ShaderError, match=rf":2:\d+: error: the C back end has no {what}"):
        kit.translate(source, "c")
