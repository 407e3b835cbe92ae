from transforming import assert_transforms


def test_counts_and_positions():
    assert_transforms(
        "bit_builtins",
        """
        fn f(u: u32, v: vec2i) {
          let a = countLeadingZeros(u);
          let b = countTrailingZeros(v);
          let c = firstLeadingBit(v);
          let d = reverseBits(u) + countOneBits(u);
        }
        """,
        """
        fn firstLeadingBit_i32x2(x: vec2<i32>) -> vec2<i32> {
          return vec2<i32>(firstLeadingBit(vec2<u32>(x ^ (x >> vec2<u32>(31)))))
        }

        fn f(u: u32, v: vec2<i32>) {
          let a = 31u - firstLeadingBit(u)
          let b = vec2<i32>(min(firstTrailingBit(vec2<u32>(v)), vec2<u32>(32)))
          let c = firstLeadingBit_i32x2(v)
          let d = reverseBits(u) + countOneBits(u)
        }
        """,
    )


def test_fields():
    assert_transforms(
        "bit_builtins",
        """
        fn f(u: u32, i: i32) {
          let a = extractBits(u, 4, 8);
          let b = extractBits(i, 4, 8);
          let c = insertBits(u, u, 8, 8);
          let d = extractBits(i, u, u);
        }
        """,
        """
        fn extractBits_i32(e: i32, offset: u32, count: u32) -> i32 {
          let start = min(offset, 32u)
          let size = min(count, 32u - start)
          let rest = 32u - size
          return select((e << (rest - start)) >> rest, 0, size == 0u)
        }

        fn f(u: u32, i: i32) {
          let a = (u >> 4u) & 255u
          let b = (i << 20u) >> 24u
          let c = (u & 4294902015u) | ((u << 8u) & 65280u)
          let d = extractBits_i32(i, u, u)
        }
        """,
    )
