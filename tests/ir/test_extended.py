import pytest

from shaderbuild import ShaderError, check, ir

TEXTURE = ir.Variable("t", "handle", ir.texture("sampled", "2d", ir.F32, combined=True), "read")
UV = ir.constant(ir.vector(ir.F32, 2), 0.5)
TEXEL = ir.vector(ir.F32, 4)


def test_wgsl_cannot_call_an_extended_builtin():
    assert ir.builtin("isNan", UV).type is ir.vector(ir.BOOL, 2)
    with pytest.raises(ShaderError, match="isNan"):
        check("fn f(x: f32) -> bool { return isNan(x); }")


def test_only_a_wide_module_has_atomics_on_plain_integers():
    given = [ir.pointer("storage", ir.U32), ir.U32]
    assert ir.find_overload("atomicAdd", given) is None
    assert ir.find_extended_overload("atomicAdd", given).result is ir.U32


def test_an_image_operation_orders_its_operands_and_knows_its_traits():
    level = ir.constant(ir.F32, 1)
    explicit = ir.image_operation(
        "imageSample", TEXEL, {"level": level, "coords": UV, "texture": TEXTURE}
    )
    implicit = ir.image_operation("imageSample", TEXEL, {"coords": UV, "texture": TEXTURE})
    assert explicit.arguments == [TEXTURE, UV, level]
    assert explicit.argument("level") is level
    assert implicit.traits & ir.traits.DERIVATIVE and not explicit.traits & ir.traits.DERIVATIVE
    with pytest.raises(TypeError, match="no image operation"):
        ir.image_operation("imageSample", TEXEL, {"texture": TEXTURE, "place": UV})


def test_marks_and_modes_are_cloned_and_shown():
    module, function = ir.Module([]), ir.Function("main", [])
    module.wide, module.guarded = True, False
    variable = ir.Variable("level", "output", ir.F32)
    variable.decorations = {"patch": True}
    function.body.append(ir.Store(variable, ir.constant(ir.F32, 1)))
    entry = ir.EntryPoint("main", "tess_control", function)
    entry.modes["output_vertices"] = 3
    module.variables, module.functions, module.entry_points = [variable], [function], [entry]
    copy = ir.clone(ir.extract(module, "main"))
    assert (copy.wide, copy.guarded) == (True, False)
    assert ir.to_text(copy).startswith(
        "@patch var<output> level: f32\n\n@tess_control @output_vertices(3)\n"
    )
