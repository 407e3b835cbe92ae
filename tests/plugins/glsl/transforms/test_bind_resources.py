from shaderbuild_glsl.writer.declaration import declaration_of
from transforming import run_transforms

SOURCE = """@group(1) @binding(2) var<uniform> u: vec4f;
    @fragment fn main() { let x = u; }"""


def layout_after(names, **options):
    module, _ = run_transforms(names, SOURCE, target="glsl", options=options)
    return declaration_of(module.variables[0]).layout


def test_on_vulkan_a_group_is_a_set():
    for names, target in [([], None), ("glsl_bind_resources", {"set": 1, "binding": 2})]:
        _, context = run_transforms(names, SOURCE, target="glsl", options={"vulkan": True})
        assert context.reflection["bindings"][0].get("target") == target


def test_on_opengl_the_slot_is_written_where_the_version_can():
    names = ["glsl_plan_slots", "glsl_bind_resources"]
    assert layout_after(names[:1], version=420) == []
    assert layout_after(names, version=420) == ["binding = 14"]
    assert layout_after(names, version=330) == []
