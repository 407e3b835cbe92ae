from shaderbuild.lowering import binding_plan
from transforming import run_transforms


def decided(names, **options):
    _, context = run_transforms(names, "@fragment fn main() {}", options=options)
    return binding_plan(context).has_register_classes, "point_size" in context.capabilities


def test_direct3d_has_register_classes_and_vulkan_has_point_sizes():
    assert decided([]) == (False, False)
    assert decided("target_features") == (True, False)
    assert decided("target_features", vulkan=True) == (False, True)
