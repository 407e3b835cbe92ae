from hlsl import hlsl
from transforming import assert_transforms


def test_the_load_lies_between_barriers():
    source = """
        var<workgroup> plain: vec2u;
        var<workgroup> counter: atomic<u32>;
        fn f() -> u32 {
            _ = workgroupUniformLoad(&plain);
            return workgroupUniformLoad(&counter);
        }"""
    expected = """
        fn f() -> u32 {
          workgroupBarrier()
          let loaded = plain
          workgroupBarrier()
          workgroupBarrier()
          let loaded_1 = atomicLoad(&counter)
          workgroupBarrier()
          let workgroupUniformLoad_result = loaded_1
          return workgroupUniformLoad_result
        }"""
    assert_transforms("workgroup_uniform_load", source, expected, function="f")
    hlsl(source)
