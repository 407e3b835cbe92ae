from transforming import assert_transforms


def test_a_helper_invocation_is_a_helper_lane():
    source = """#version 460
        #extension GL_EXT_demote_to_helper_invocation : require
        void main() { bool is_helper = helperInvocationEXT(); }"""
    expected = """
        fn main() {
          let _11 = $IsHelperLane()
          var is_helper: bool = _11
        }"""
    assert_transforms("extended_builtins", source, expected, function="main", language="frag")
