"""Wave operations among four threads, which every device puts in one wave."""

import pytest

from dxil_runs import assert_words

GIVEN = [5, -3, 5, 2]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("WaveActiveMin(x)", [-3] * 4),
        ("WaveActiveMin((uint)x)", [2] * 4),
        ("WaveActiveProduct(x)", [-150] * 4),
        ("WaveActiveBitXor((uint)x)", [-1] * 4),
        ("WavePrefixSum(x)", [0, 5, 2, 7]),
        ("WavePrefixProduct((float)x)", [1, 5, 0, 0]),
        ("WaveActiveCountBits(x == 5) * 10 + WavePrefixCountBits(x == 5)", [20, 21, 21, 22]),
        ("WaveActiveBallot(x > 0).x", [13] * 4),
        ("WaveActiveAllEqual(x) + 2 * WaveActiveAllEqual(x < 9)", [2] * 4),
        ("WaveActiveAnyTrue(x < 0) + 2 * WaveActiveAllTrue(x < 0)", [1] * 4),
        ("WaveReadLaneAt(x < 0, 1) + WaveReadLaneFirst(x) + WaveIsFirstLane()", [7, 6, 6, 6]),
        ("WaveGetLaneIndex() + (WaveGetLaneCount() + x >= 1)", [1, 2, 3, 4]),
        ("WaveMatch(x).x", [5, 2, 5, 8]),
        ("WaveMultiPrefixSum(x, WaveMatch(thread & 1))", [0, 0, 5, -3]),
        ("WaveMultiPrefixBitAnd((uint)x, WaveMatch(0))", [-1, 5, 5, 5]),
        ("WaveMultiPrefixCountBits(x > 0, WaveMatch(thread & 1))", [0, 0, 1, 0]),
        ("QuadReadLaneAt(x, 3 - thread) + QuadReadAcrossX(x)", [-1, 10, -1, 10]),
        ("QuadAny(x < 0) + 2 * QuadAll(x < 0)", [1] * 4),
        ("(uint)(WaveActiveSum((uint64_t)x) >> 32) + (uint)WaveActiveMax((double)x)", [5] * 4),
    ],
)
def test_operations(value, expected):
    assert_words(f"int x = I(thread); put({value});", GIVEN, expected, threads=4, model="6.7")


def test_only_the_active_lanes_count():
    body = "int x = I(thread); if (x > 0) put(WaveMatch(x).x * 100 + WaveActiveSum(x));"
    assert_words(body, GIVEN, [512, 0, 512, 812], threads=4, model="6.5")
