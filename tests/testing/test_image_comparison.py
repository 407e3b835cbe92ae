import numpy as np
import pytest

from shaderbuild.plugin import TEXTURE_FORMATS, Texture
from shaderbuild.testing.image_comparison import ImageOutput, ImageRule
from shaderbuild.testing.texels import decode, encode
from shaderbuild.testing.tolerance import Tolerance


@pytest.mark.parametrize(
    ("format", "texel", "stored"),
    [
        ("bgra8unorm", [1, 0.2, 0, 0.4], "0033ff66"),
        ("rg8snorm", [-1, 1], "817f"),
        ("r16float", [-2], "00c0"),
        ("r16sint", [-2], "feff"),
        ("rgb10a2uint", [1, 2, 3, 3], "010830c0"),
        ("rg11b10ufloat", [1, 0, 2], "c0030080"),
    ],
)
def test_texels_are_stored_as_their_format_says(format, texel, stored):
    assert encode(TEXTURE_FORMATS[format], np.array([[[texel]]])).hex() == stored
    assert (
        decode(TEXTURE_FORMATS[format], bytes.fromhex(stored), (1, 1, 1)).ravel().tolist() == texel
    )


def differing(format, expected, actual, **rule):
    """The fields that differ in one row of one-channel pixels."""
    one, other = (
        encode(TEXTURE_FORMATS[format], np.array(row).reshape(1, 1, -1, 1))
        for row in (expected, actual)
    )
    texture = Texture(format=format, size=(len(expected), 1, 1), levels=[one])
    mismatch = ImageOutput("i", texture, ImageRule(**rule), one).against_expected(other)
    return [each.field for each in mismatch.first] if mismatch else []


def test_a_threshold_counts_steps_of_a_normalised_format():
    off = [1 / 255, 2 / 255, 3 / 255]
    assert differing("r8unorm", [0] * 3, off) == ["i[1, 0]", "i[2, 0]"]
    assert differing("r8unorm", [0] * 3, off, threshold=2) == ["i[2, 0]"]
    assert len(differing("r8unorm", [0] * 3, off, threshold=0)) == 3


def test_a_budget_of_pixels():
    assert differing("r8unorm", [0] * 3, [1, 0, 1], pixels=2) == []
    assert differing("r8unorm", [0] * 3, [1, 0, 1], pixels=1) == ["i[0, 0]", "i[2, 0]"]


def test_a_budget_does_not_cover_pixels_that_are_named():
    texture = Texture(format="r8uint", size=(3, 1, 1), levels=[bytes(3)])
    named = np.array([[[True, False, False]]])
    output = ImageOutput("i", texture, ImageRule(pixels=2), bytes(3), named)
    assert output.against_expected(bytes([1, 0, 0])).count == 1
    assert output.beyond_expected(bytes(3), bytes([0, 1, 1]), "other") is None


def test_integers_must_be_equal():
    loose = Tolerance(5, 5)
    assert differing("r32uint", [1 << 31, 1], [(1 << 31) + 1, 1], tolerance=loose) == ["i[0, 0]"]


def test_floats_follow_the_rules_of_buffers():
    expected = [np.nan, np.inf, 0.0, 1, np.nan, np.inf, 1]
    actual = [np.nan, np.inf, -0.0, 1.00005, 0, -np.inf, 1.001]
    assert differing("r32float", expected, actual) == ["i[4, 0]", "i[5, 0]", "i[6, 0]"]
    assert differing("r32float", expected, actual, threshold=0.01) == ["i[4, 0]", "i[5, 0]"]
    steps = [1 + 2**-10, 1 + 2**-9]
    assert differing("r16float", [1, 1], steps, tolerance=Tolerance(ulps=1)) == ["i[1, 0]"]
