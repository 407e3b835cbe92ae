from transforming import assert_transforms


def test_a_caller_returns_once_the_invocation_has_ended():
    source = """#version 460
        void cut() { if (gl_FragCoord.x > 1.0) discard; }
        void main() { while (true) { cut(); } }"""
    expected = """
        @builtin(position) var<input> position: vec4<f32>
        var<private> terminated: bool = false

        fn cut() {
          if position.x > 1.0 {
            terminated = true
            terminateInvocation()
          }
        }

        @fragment
        fn main() {
          loop {
            if !true {
              break
            }
            cut()
            if terminated {
              return
            }
          }
        }"""
    assert_transforms("unwind_terminations", source, expected, language="frag", target="wgsl")
