"""Hand-written HLSL as teams keep it: with headers, and with its own name for the kernel."""

import pytest

from gpu import assert_passed, session
from gpu_project import DIVIDE, divide_hlsl
from shaderbuild.testing.reading.files import spec_from

KEYS = {"inputs": {"values": [0, 1, 2, 3]}, "expect": {"values": [7, 7, 3, 2]}}
SAFE = "uint safe(uint x) { return max(x, 1u); }"
KERNEL = divide_hlsl("safe(x)")


@pytest.fixture
def run(tmp_path):
    def run(code, headers=None):
        for name, text in {"a.wgsl": DIVIDE, "old/a.hlsl": code, **(headers or {})}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
        spec = spec_from({"shader": "a.wgsl", "hlsl": "old/a.hlsl", **KEYS}, tmp_path)
        return session(references=()).run(spec)

    return run


def test_includes_nest_and_are_what_the_test_depends_on(run, tmp_path):
    headers = {"lib/outer.h": "#include <inner.h>", "lib/inner.h": SAFE}
    outcome = assert_passed(run(f'#include "..\\lib/outer.h" /* a\nnote */\n{KERNEL}', headers))
    assert {tmp_path / name for name in headers} <= outcome.files.keys()


@pytest.mark.parametrize("guard", ["#pragma once\n{}", "#ifndef H\n#define H\n{}\n#endif"])
def test_a_guarded_header_counts_once_and_not_where_it_is_skipped(run, guard):
    include = '#include "safe.h"\n'
    code = f'#if 0\n{include}#include "lost.h"\n#endif\n/*\n{include}*/\n{include * 2}{KERNEL}'
    assert_passed(run(code, {"old/safe.h": guard.format(f"{include}/* */ {SAFE}")}))


def test_an_error_points_at_the_file_that_holds_it(run):
    code = '#include "safe.h"\n' + KERNEL.replace("7u", "seven")
    message = run(code, {"old/safe.h": "\n\n" + SAFE.replace("1u", "one")}).runs[0].message
    assert "old/safe.h:3:35: error" in message
    assert "old/a.hlsl:7:20: error" in message
    assert "'lost.h' file not found" in run('#include "lost.h"\n' + KERNEL).runs[0].message


def test_the_only_kernel_is_found_by_any_name(run):
    assert_passed(run(f"// was void main()\n{SAFE}\n{KERNEL.replace('main', 'CSMain')}"))
