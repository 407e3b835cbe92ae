from transforming import run_transforms


def test_only_the_length_of_a_workgroup_array_stays_open():
    source = """#version 460
        layout(constant_id = 0) const int OWN = 2;
        layout(constant_id = 1) const int SHARED = 3;
        float own[OWN];
        shared float tile[SHARED];
        void main() { own[0] = tile[0]; }"""
    settings = {"target": "wgsl", "language": "comp", "options": {"keep_overrides": True}}
    assert not run_transforms([], source, **settings)[1].overrides
    _, context = run_transforms("freeze_override_array_sizes", source, **settings)
    assert {each.name: value for each, value in context.overrides.items()} == {"OWN": 2}
    (warning,) = context.warnings
    assert warning.message == "WGSL cannot leave 'OWN' open here, so it takes its default"
