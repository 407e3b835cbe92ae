import pytest

from shaderbuild_compilers.dxc.container import digest, with_hash


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (0, "140d60f6b775e2ba4e4abed401b2e9a1"),
        (55, "842e55534ba93daa93e94bd5af9b0c03"),
        (56, "00f9cc964ff2ec81959d4a3f092ce63f"),
        (200, "4f00219611b1e112f7e7cbd15d64269a"),
    ],
)
def test_digests_on_both_sides_of_the_padding_rule(size, expected):
    assert digest(bytes(range(size))).hex() == expected


def test_the_hash_covers_what_follows_it():
    body = bytes(range(200))
    signed = with_hash(b"DXBC" + bytes(16) + body)
    assert signed == b"DXBC" + bytes.fromhex("4f00219611b1e112f7e7cbd15d64269a") + body


def test_a_hash_that_dxc_wrote_is_kept():
    container = b"DXBC" + bytes(15) + b"\1" + bytes(range(200))
    assert with_hash(container) == container
