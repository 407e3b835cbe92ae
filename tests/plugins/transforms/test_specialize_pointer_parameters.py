import pytest

from shaderbuild import ShaderError, ir
from transforming import assert_transforms, transformed


def test_a_copy_for_each_global_place():
    assert_transforms(
        "specialize_pointer_parameters",
        """
        struct Data { total: u32, items: array<u32> }
        @group(0) @binding(0) var<storage, read_write> data: Data;
        fn add(p: ptr<storage, u32, read_write>, n: u32) { *p += n; }
        fn add_last(p: ptr<storage, array<u32>, read_write>) { add(&p[arrayLength(p) - 1], 3); }
        @compute @workgroup_size(1) fn main() {
          add(&data.total, 1); add(&data.items[2], 2); add_last(&data.items);
        }
        """,
        """
        struct Data { total: u32, items: array<u32> }
        @group(0) @binding(0) var<storage, read_write> data: Data

        fn add_data(n: u32) {
          data.total = data.total + n
        }

        fn add_data_1(p_index: u32, n: u32) {
          data.items[p_index] = data.items[p_index] + n
        }

        fn add_last() {
          add_data_1(arrayLength(&data.items) - 1u, 3u)
        }

        @compute @workgroup_size(1, 1, 1)
        fn main() {
          add_data(1u)
          add_data_1(2u, 2u)
          add_last()
        }
        """,
    )


def test_a_local_that_is_not_written_goes_by_value():
    assert_transforms(
        "specialize_pointer_parameters",
        """
        fn write(p: ptr<function, i32>) { *p = 1; }
        fn pass_on(out: ptr<function, i32>, read: ptr<function, vec2i>, idle: ptr<function, i32>) {
          if read.x > 0 { write(out); }
        }
        fn f() { var a: array<i32, 2>; var v: vec2i; pass_on(&a[v.y], &v, &a[0]); }
        """,
        """
        fn write(p: ptr<function, i32>) {
          *p = 1
        }

        fn pass_on(out: ptr<function, i32>, read: vec2<i32>, idle: i32) {
          if read.x > 0 {
            write(out)
          }
        }

        fn f() {
          var a: array<i32, 2> = array<i32, 2>()
          var v: vec2<i32> = vec2<i32>()
          let index = v.y
          pass_on(&a[index], v, a[0])
        }
        """,
    )


def test_uncalled_functions_of_a_library():
    assert_transforms(
        "specialize_pointer_parameters",
        """
        fn inner(p: ptr<private, i32>) { *p = 1; }
        fn outer(p: ptr<private, array<i32, 2>>) { inner(&p[1]); }
        fn count(p: ptr<storage, array<i32>>) -> u32 { return arrayLength(p); }
        """,
        """
        var<storage, read> count_p: array<i32>

        fn inner(p: ptr<function, i32>) {
          *p = 1
        }

        fn outer(p: ptr<function, array<i32, 2>>) {
          inner(&p[1])
        }

        fn count() -> u32 {
          return arrayLength(&count_p)
        }
        """,
    )


def test_a_long_chain_of_calls():
    chain = [f"fn f{n}(p: ptr<private, i32>) {{ f{n + 1}(p); }}" for n in range(1500)]
    source = "var<private> x: i32; fn f1500(p: ptr<private, i32>) { *p = 1; } fn f() { f0(&x); }"
    module = transformed("specialize_pointer_parameters", source + "".join(chain))
    assert ir.to_text(module.functions[0].body).strip() == "x = 1"


def test_too_many_copies_are_refused():
    names = "abcdefgh"
    parameters = ", ".join(f"{name}: ptr<private, i32>" for name in names)
    rotated, swapped = ", ".join(names[1:] + "a"), ", ".join("ba" + names[2:])
    lines = [f"var<private> g{name}: i32;" for name in names]
    lines += [
        f"fn f{n}({parameters}) {{ f{n + 1}({rotated}); f{n + 1}({swapped}); }}" for n in range(40)
    ]
    lines += [f"fn f40({parameters}) {{}}", f"fn f() {{ f0(&g{', &g'.join(names)}); }}"]
    with pytest.raises(ShaderError, match="more than 10000 copies"):
        transformed("specialize_pointer_parameters", "\n".join(lines))
