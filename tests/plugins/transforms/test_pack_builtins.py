from transforming import assert_transforms


def test_packs_and_unpacks():
    assert_transforms(
        "pack_builtins",
        """
        fn f(v: vec2f, u: u32) {
          let a = pack2x16snorm(v);
          let b = dot4I8Packed(u, u);
          let c = unpack2x16float(u);
        }
        """,
        """
        fn pack2x16snorm(e: vec2<f32>) -> u32 {
          let lanes = (vec2<u32>(vec2<i32>(floor(vec2<f32>(0.5) + (vec2<f32>(32767.0) * clamp(e, \
              vec2<f32>(-1.0), vec2<f32>(1.0)))))) & vec2<u32>(65535)) << vec2<u32>(0, 16)
          return lanes.x | lanes.y
        }

        fn unpack4xI8(e: u32) -> vec4<i32> {
          return vec4<i32>(vec4<u32>(e) << vec4<u32>(24, 16, 8, 0)) >> vec4<u32>(24)
        }

        fn f(v: vec2<f32>, u: u32) {
          let a = pack2x16snorm(v)
          let b = dot(unpack4xI8(u), unpack4xI8(u))
          let c = unpack2x16float(u)
        }
        """,
    )
