from transforming import assert_transforms


def test_what_nothing_uses_is_declared_all_the_same():
    source = "const scale = 2.0f;"
    expected = "var<private> scale: f32 = 2.0"
    assert_transforms("library_constants", source, expected)
