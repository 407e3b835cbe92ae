import pytest

from shaderbuild import ir
from transforming import assert_transforms, assert_unchanged, transformed


def test_arrays_vectors_matrices_and_buffers():
    assert_transforms(
        "bounds_checks",
        """
        @group(0) @binding(0) var<storage> data: array<mat2x3f>;
        fn f(i: i32, u: u32, list: array<f32, 4>) -> f32 {
          return list[i] + data[u][u][i] + data[1][0].x;
        }
        """,
        """
        fn f(i: i32, u: u32, list: array<f32, 4>) -> f32 {
          return list[min(u32(i), 3u)] + data[min(u, arrayLength(&data) - 1u)][min(u, \
              1u)][min(u32(i), 2u)] + data[min(1u, arrayLength(&data) - 1u)][0].x
        }
        """,
        function="f",
    )


def test_textures():
    assert_transforms(
        "bounds_checks",
        """
        @group(0) @binding(0) var layers: texture_2d_array<f32>;
        @group(0) @binding(1) var samples: texture_multisampled_2d<f32>;
        @group(0) @binding(2) var image: texture_storage_2d_array<rgba8unorm, write>;
        fn f(xy: vec2i, n: u32) {
          let a = textureLoad(layers, xy, 0, 0);
          let b = textureLoad(layers, xy, n, n);
          let c = textureLoad(samples, xy, n);
          textureStore(image, xy + 1, n, a);
        }
        """,
        """
        fn f(xy: vec2<i32>, n: u32) {
          let a = textureLoad(layers, min(vec2<u32>(xy), \
              textureDimensions(layers) - vec2<u32>(1)), 0, 0)
          let level = min(n, textureNumLevels(layers) - 1u)
          let b = textureLoad(layers, min(vec2<u32>(xy), textureDimensions(layers, \
              level) - vec2<u32>(1)), min(n, textureNumLayers(layers) - 1u), level)
          let c = textureLoad(samples, min(vec2<u32>(xy), \
              textureDimensions(samples) - vec2<u32>(1)), min(n, textureNumSamples(samples) - 1u))
          let coords = xy + 1
          if all(vec2<u32>(coords) < textureDimensions(image)) && (n < textureNumLayers(image)) {
            textureStore(image, coords, n, a)
          }
        }
        """,
        function="f",
    )


def test_off_by_option():
    assert_unchanged(
        "bounds_checks",
        """
        fn f(i: i32, v: vec2f) -> f32 { return v[i]; }
        """,
        options={"bounds_checks": False},
    )


def _checks(body):
    source = f"""
        var<private> a: array<i32, 8>;
        @group(0) @binding(0) var<storage> data: array<i32>;
        @group(0) @binding(1) var<storage> other: array<i32>;
        fn bump(p: ptr<function, i32>) {{ *p += 9; }}
        @compute @workgroup_size(8, 9)
        fn main(@builtin(local_invocation_id) id: vec3u, @builtin(num_workgroups) any: vec3u) {{
          let u = any.x;
          let s = i32(any.y);
          {body}
        }}"""
    return ir.to_text(transformed("bounds_checks", source)).count("min(") - body.count("min(")


@pytest.mark.parametrize(
    "body",
    [
        "_ = a[u & 7];",
        "_ = a[s & 7];",
        "_ = a[u % 8];",
        "_ = a[u >> 29];",
        "_ = a[min(u, 7)];",
        "_ = a[clamp(s, 0, 7)];",
        "_ = a[select(1, 7, s > 0)];",
        "_ = a[id.x];",
        "_ = a[id.y / 2 + 3];",
        "let i = u % 4; _ = a[i * 2 + 1];",
        "var i = u % 8; _ = a[i];",
        "if u < 8 { _ = a[u]; }",
        "if u >= 8 {} else { _ = a[u]; }",
        "if s < 0 || s > 7 { return; } _ = a[s];",
        "for (var i = 0; i < 8; i++) { _ = a[i]; }",
        "for (var i = 7; i >= 0; i -= 2) { _ = a[i]; }",
        "for (var i = u; i < 8; i *= 2) { _ = a[i]; }",
        "_ = data[0];",
        "if u >= arrayLength(&data) { return; } _ = data[u];",
        "let n = arrayLength(&data); for (var i = 0u; i < n; i++) { _ = data[i]; }",
    ],
)
def test_known_to_be_safe(body):
    assert _checks(body) == 0


@pytest.mark.parametrize(
    "body",
    [
        "_ = a[u & 8];",
        "_ = a[s % 8];",
        "_ = a[u % 9];",
        "_ = a[s >> 29];",
        "_ = a[u >> (u % 4 + 29)];",
        "_ = a[min(s, 7)];",
        "_ = a[clamp(s, 0, s)];",
        "_ = a[id.y];",
        "_ = a[id.x - 1];",
        "_ = a[u32(saturate(f32(u)))];",
        "let i = 8; if i < 8 { _ = a[i]; }",
        "var i = 0; i = s; _ = a[i];",
        "var i = 0; bump(&i); _ = a[i];",
        "var i = 0; let p = &i; *p = s; _ = a[i];",
        "if u <= 8 { _ = a[u]; }",
        "if s < 8 { _ = a[s]; }",
        "if u < 8 || s > 0 { _ = a[u]; }",
        "if u < 8 {} _ = a[u];",
        "if u >= 8 && s > 0 { return; } _ = a[u];",
        "if s > 0 { if u >= 8 { return; } } _ = a[u];",
        "loop { if u >= 8 { continue; } continuing { _ = a[u]; break if s > 0; } }",
        "for (var i = 0; i <= 8; i++) { _ = a[i]; }",
        "for (var i = s; i < 8; i++) { _ = a[i]; }",
        "for (var i = 0; i < 8; i += s) { _ = a[i]; }",
        "for (var i = 0; i < 8; i += 2147483647) { _ = a[i]; }",
        "for (var i = 7u; i >= 0; i--) { _ = a[i]; }",
        "for (var i = 0; i < 8; i++) { i++; _ = a[i]; }",
        "for (var i = 0; i < 8; i++) { bump(&i); _ = a[i]; }",
        "if u < arrayLength(&other) { _ = data[u]; }",
        "if u <= arrayLength(&data) { _ = data[u]; }",
    ],
)
def test_not_known_to_be_safe(body):
    assert _checks(body) == 1
