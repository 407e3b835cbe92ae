"""Read WGSL straight into IR, for the front end's tests."""

import pytest

from shaderbuild import ShaderError, check, ir
from shaderbuild.pipeline.interpreter import tuned_interpreter
from shaderbuild.plugin import ReadRequest, Source
from shaderbuild_wgsl.reader.read import read


def module_of(source, extra_scalars=False):
    options = {"extra_scalars": extra_scalars}
    with tuned_interpreter():
        module = read(ReadRequest(source=Source("test.wgsl", source), options=options))
        ir.validate(module)
    return module


def errors_of(source):
    with pytest.raises(ShaderError) as raised:
        check(source)
    return [each for each in raised.value.diagnostics if each.severity == "error"]


def assert_error(marked, message):
    """`marked` is a source with one error, at the place marked by a `$`."""
    (error,) = errors_of(marked.replace("$", ""))
    assert error.message == message
    assert (error.line, error.column) == (1, marked.index("$") + 1)


def is_wgsl_name(name):
    try:
        check(f"fn f() {{ let {name} = 1; }}")
    except ShaderError:
        return False
    return True
