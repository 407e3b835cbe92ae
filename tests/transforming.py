"""Run chosen transforms on a source, and compare the IR that they leave with text.

    assert_transforms("shift_counts", "fn f(a: u32) -> u32 { return a << a; }", '''
        fn f(a: u32) -> u32 {
          return a << (a & 31u)
        }''')

A source with no entry point is a library, and is kept whole. The IR is validated after each step.
"""

import re
from textwrap import dedent

from shaderbuild import ir
from shaderbuild.plugin.kit import Kit


def transformed(names, source, **settings):
    """The module after the named transforms, in the order given. See `Kit.transform`."""
    return run_transforms(names, source, **settings)[0]


def run_transforms(names, source, **settings):
    """As `transformed`, but gives the Context too. `options` may be those of any plugin."""
    return Kit().transform(names, source, **settings)


def assert_transforms(names, source, expected, *, function=None, **settings):
    """Compare the whole module with `expected`, or only the function of that name.

    A long line of `expected` may be broken with a backslash, and its rest indented.
    """
    module = transformed(names, source, **settings)
    if function is not None:
        (module,) = [each for each in module.functions if each.name == function]
    assert ir.to_text(module).strip() == re.sub(r"(?<=\S)  +", " ", dedent(expected)).strip()


def assert_unchanged(names, source, **settings):
    before = ir.to_text(transformed([], source, **settings))
    assert ir.to_text(transformed(names, source, **settings)) == before
