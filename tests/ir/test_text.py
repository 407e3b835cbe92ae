from textwrap import dedent

import pytest

from shaderbuild import ir

VEC3 = ir.vector(ir.F32, 3)
LIGHT = ir.Struct("Light", [ir.Member("power", ir.F32), ir.Member("colour", VEC3)])
A, B = ir.Let("a", ir.I32), ir.Let("b", ir.I32)
SUN = ir.Variable("sun", "private", LIGHT)
P = ir.Parameter("p", SUN.type)


@pytest.mark.parametrize(
    ("node", "text"),
    [
        (ir.constant(ir.F32, 0.1), "0.1"),
        (ir.constant(ir.F16, 2), "2.0h"),
        (ir.constant(ir.I64, -1), "i64(-1)"),
        (ir.constant(VEC3, 1), "vec3<f32>(1.0)"),
        (ir.Constant(ir.array(ir.U32, 2), (1, 2)), "array<u32, 2>(1u, 2u)"),
        (ir.Zero(ir.array(ir.F32, 4, 16)), "array<f32, 4, stride 16>()"),
        (ir.binary("-", ir.binary("-", A, B), 1), "a - b - 1"),
        (ir.binary("-", A, ir.binary("-", B, 1)), "a - (b - 1)"),
        (ir.Unary("-", ir.Unary("-", A)), "-(-a)"),
        (ir.binary("+", A, ir.Let("a", ir.I32)), "a + a_1"),
        (ir.bitcast(ir.convert(A, ir.F32), ir.U32), "bitcast<u32>(f32(a))"),
        (ir.builtin("max", A, 0), "max(a, 0)"),
        (ir.Field(SUN, 1), "&sun.colour"),
        (ir.Load(ir.Field(SUN, 1)), "sun.colour"),
        (ir.Field(ir.Load(SUN), 1), "load(sun).colour"),
        (ir.Swizzle(ir.Load(ir.Field(P, 1)), "zy"), "p.colour.zy"),
        (P, "p"),
        (ir.Load(P), "*p"),
        (ir.Intrinsic("Load", ir.U32, [SUN, A], method=True), "sun.$Load(a)"),
    ],
)
def test_expression(node, text):
    assert ir.to_text(node) == text


def test_module():
    module = ir.Module([])
    size = ir.Override("size", ir.U32, ir.u32(8), 3, has_id=True)
    padded = ir.Struct("Lights", [ir.Member("first", LIGHT, size=48), ir.Member("n", ir.U32)])
    lights = ir.Variable("lights", "storage", padded)
    lights.group, lights.binding = 0, 1
    index = ir.Parameter("index", ir.U32, ir.Interface(builtin="local_invocation_index"))
    main = ir.Function("main", [index])
    counter, body = ir.Writer(main.body).for_range(0, size)
    then, otherwise = body.if_else(ir.binary("==", counter, index))
    then.store(ir.Field(lights, 1), then.let("i", counter))
    cases = [ir.Case([1, 2], False, [ir.Continue()]), ir.Case([], True, [])]
    otherwise.add(ir.Switch(index, cases))
    entry = ir.EntryPoint("main", "compute", main)
    entry.workgroup_size = [size, ir.u32(1), ir.u32(1)]
    module.overrides, module.variables = [size], [lights]
    module.functions, module.entry_points = [main], [entry]

    ir.validate(module)
    assert ir.to_text(module) == dedent("""\
        struct Light { power: f32, colour: vec3<f32> }
        struct Lights { @size(48) first: Light, n: u32 }
        @id(3) override size: u32 = 8u
        @group(0) @binding(1) var<storage, read_write> lights: Lights

        @compute @workgroup_size(size, 1u, 1u)
        fn main(@builtin(local_invocation_index) index: u32) {
          loop {
            setup {
              var i: u32 = 0u
            }
            while i < size
            if i == index {
              let i_1 = i
              lights.n = i_1
            } else {
              switch index {
                case 1, 2 {
                  continue
                }
                default {}
              }
            }
            continuing {
              i = i + 1u
            }
          }
        }
        """)
