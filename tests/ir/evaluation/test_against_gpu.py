"""Constant evaluation agrees with the GPU, for every operator, conversion and const built-in.

Each operation gets seeded arguments in each of its forms. `ir.fold` gives the expected values. A
shader reads the same arguments from a buffer, so that nothing can fold them, and computes the first
of them from literals as well. Arguments for which WGSL has an error are left out.
SHADERBUILD_SEED chooses other arguments.
"""

import math
import os
import random
import struct
from dataclasses import dataclass
from itertools import chain, product

import pytest

from gpu import run_wgsl
from shaderbuild import ir
from shaderbuild.ir import BOOL, F16, F32, I32, U32

SEED = os.environ.get("SHADERBUILD_SEED", "0")
SAMPLES = 32
VECTORS = [ir.shaped(s, n) for s in (BOOL, I32, U32, F32, F16) for n in (1, 2, 3, 4)]
MATRICES = [ir.matrix(s, c, r) for s in (F32, F16) for c in (2, 3, 4) for r in (2, 3, 4)]
OPERATORS = "+ - * / % & | ^ << >> == != < <= > >= && ||".split()
FUNCTIONS = [name for name, overloads in ir.BUILTINS.items() if overloads[0].is_const]
EXACT = set(
    "== != < <= > >= unary bitcast abs ceil clamp floor frexp ldexp max min modf round saturate "
    "select sign step transpose trunc unpack2x16float".split()
)
ROUNDED = {"+", "-", "convert", "quantizeToF16"}
"""These two sets get floats of any size. The error of the rest is bounded only for small ones."""


@dataclass
class Form:
    """One overload. `text` has a `{}` for each argument, and `node` is it over parameters."""

    text: str
    node: ir.Expr

    @property
    def types(self):
        return [each.type for each in self.node.operands()]


def is_valid(node):
    module = ir.Module([])
    module.functions = [ir.Function("f", node.operands())]
    module.functions[0].body = [ir.Evaluate(node)]
    try:
        ir.validate(module)
    except ir.ValidationError:
        return False
    return True


def candidates(name):
    pairs = list(product(VECTORS + MATRICES, repeat=2))
    if name in OPERATORS:
        for types in pairs:
            operands = [ir.Parameter("x", type) for type in types]
            yield Form(f"({{}} {name} {{}})", ir.Binary(name, *operands))
    elif name == "unary":
        for op, type in product("-!~", VECTORS):
            if op != "-" or type.scalar is not U32:
                yield Form(op + "({})", ir.Unary(op, ir.Parameter("x", type)))
    elif name == "convert":
        for old, new in pairs:
            yield Form(f"{new.name}({{}})", ir.Convert(new, ir.Parameter("x", old)))
    elif name == "bitcast":
        for old, new in pairs:
            yield Form(f"bitcast<{new.name}>({{}})", ir.Bitcast(new, ir.Parameter("x", old)))
    else:
        for overload, first in product(ir.BUILTINS[name], VECTORS + MATRICES):
            others = [first, first.scalar, U32, BOOL]
            others += [ir.shaped(each, first.width or 1) for each in (BOOL, I32)]
            for rest in product(dict.fromkeys(others), repeat=len(overload.parameters) - 1):
                if ir.find_overload(name, [first, *rest]):
                    operands = [ir.Parameter("x", type) for type in (first, *rest)]
                    text = f"{name}({', '.join(['{}'] * len(operands))})"
                    yield Form(text, ir.builtin(name, *operands))


def forms_of(name, rng):
    """One of each group that differs only in the sizes of its vectors and matrices."""
    groups = {}
    for form in candidates(name):
        if is_valid(form.node):
            kinds = [(type(each), each.scalar) for each in (*form.types, form.node.type)]
            groups.setdefault((form.text[0], *kinds), []).append(form)
    return [rng.choice(group) for group in groups.values()]


def draw(type, name, rng):
    if not isinstance(type, ir.Scalar):
        return tuple(draw(ir.element_of(type), name, rng) for _ in range(ir.count_of(type)))
    if type is BOOL:
        return rng.random() < 0.5
    if type.is_integer:
        edge = rng.choice([0, 1, -1, type.lowest, type.highest, 1 << rng.randrange(32)])
        return ir.filled(
            type, rng.choice([edge, rng.getrandbits(32), *rng.sample(range(-3, 32), 3)])
        )
    if name in EXACT | ROUNDED and rng.random() < 0.5:
        exponent = (
            rng.randint(-12, 15) if type is F16 or rng.random() < 0.3 else rng.randint(-40, 40)
        )
        return ir.filled(type, math.ldexp(rng.choice([-1, 1]) * rng.uniform(0.5, 1), exponent))
    return rng.choice(
        [rng.randint(-16, 16) / 16, rng.randint(-12, 12) / 4, rng.randint(0, 48) / 16]
    )


def scalars(value, type):
    """Each scalar of a value, with its type."""
    if isinstance(type, ir.Scalar):
        return [(value, type)]
    return [each for i, part in enumerate(value) for each in scalars(part, ir.part_of(type, i))]


def is_pinned_down(name, arguments, result):
    """Whether WGSL leaves a GPU no room for a quite different answer."""
    given = [scalars(each.value, each.type) for each in arguments]
    for value, type in [*chain(*given), *scalars(result.value, result.type)]:
        least = 2**-14 if type is F16 or "16" in name else 2**-126
        if type.is_float and 0 < abs(value) < least:
            return False  # A subnormal may be flushed.
    if name == "ldexp":
        return all(
            exponent > (-15 if result.type.scalar is F16 else -127) for exponent, _ in given[1]
        )
    if name == "%" and result.type.scalar.is_float:
        # A quotient that should be whole may come out just below.
        return all(x % y or math.frexp(abs(y))[0] == 0.5 for (x, _), (y, _) in product(*given))
    if name == "atan2":
        return all(value for value, _ in chain(*given))
    if name == "tan":
        return all(abs(value) < 4 for value, _ in scalars(result.value, result.type))
    return True


def samples_of(name, form, rng):
    found = []
    for _ in range(50 * SAMPLES):
        arguments = [ir.Constant(type, draw(type, name, rng)) for type in form.types]
        cloner = ir.Cloner()
        cloner.symbols = dict(zip(form.node.operands(), arguments, strict=True))
        try:
            result = ir.fold(cloner.expression(form.node))
        except ir.EvaluationError:
            continue
        if is_pinned_down(name, arguments, result):
            found.append((arguments, result))
            if len(found) == SAMPLES:
                break
    assert len(found) > 4, f"too few arguments suit {form}"
    return [found[index % len(found)] for index in range(SAMPLES)]


def built(type, leaves):
    """WGSL that constructs a value from the text of its scalars."""
    if isinstance(type, ir.Scalar):
        return leaves(type)
    parts = [built(ir.element_of(type), leaves) for _ in range(ir.count_of(type))]
    return f"{type.name}({', '.join(parts)})"


def literal(constant):
    values = iter(scalars(constant.value, constant.type))
    return built(constant.type, lambda type: f"{type.name}({str(next(values)[0]).lower()})")


def paths(text, type):
    """The WGSL for each scalar of a value, with its type."""
    if isinstance(type, ir.Scalar):
        return [(text, type)]
    if isinstance(type, ir.Struct):
        return [each for m in type.members for each in paths(f"{text}.{m.name}", m.type)]
    parts = range(ir.count_of(type))
    return [each for i in parts for each in paths(f"{text}[{i}]", ir.element_of(type))]


def carrier(type):
    """Each scalar crosses in one word, as this type."""
    return F32 if type.is_float else I32 if type is I32 else U32


def code(type):
    return "<" + {F32: "f", I32: "i", U32: "I"}[carrier(type)]


class Kernel:
    """Invocation `i` takes sample `i`. A row of either buffer has a word for each invocation."""

    def __init__(self):
        self.lines, self.given, self.expected = [], b"", []

    def read(self, constants):
        rows = zip(*[scalars(each.value, each.type) for each in constants], strict=True)

        def leaf(type):
            word = f"given[{len(self.given) // 4} + i]"
            self.given += b"".join(struct.pack(code(type), value) for value, _ in next(rows))
            return f"{type.name}(bitcast<{carrier(type).name}>({word}))"

        return built(constants[0].type, leaf)

    def write(self, text, labels, results):
        self.lines.append(f"{{ let r = {text};")
        rows = zip(*[scalars(each.value, each.type) for each in results], strict=True)
        for (path, type), row in zip(paths("r", results[0].type), rows, strict=True):
            word = f"bitcast<u32>({carrier(type).name}({path}))"
            self.lines.append(f"results[{len(self.expected)} + i] = {word};")
            self.expected += [(label, path, *each) for label, each in zip(labels, row, strict=True)]
        self.lines.append("}")

    def run(self):
        """The label, path, expected value, type and actual value of each scalar."""
        source = f"""enable f16;
            @group(0) @binding(0) var<storage> given: array<u32>;
            @group(0) @binding(1) var<storage, read_write> results: array<u32>;
            @compute @workgroup_size({SAMPLES})
            fn main(@builtin(local_invocation_index) i: u32) {{ {" ".join(self.lines)} }}"""
        buffers = {"given": self.given, "results": bytes(4 * len(self.expected))}
        data = run_wgsl(source, buffers, options={"bounds_checks": False})["results"]
        for index, each in enumerate(self.expected):
            yield *each, struct.unpack_from(code(each[-1]), data, 4 * index)[0]


def is_close(name, expected, actual, type):
    if not type.is_float or name in EXACT:
        return actual == expected
    if name in ROUNDED:
        if type is F16 or name == "quantizeToF16":
            return math.isclose(actual, expected, rel_tol=2**-10, abs_tol=2**-24)
        return math.isclose(actual, expected, rel_tol=2**-23)
    return abs(actual - expected) <= (2**-5 if type is F16 else 2**-11) * max(1, abs(expected))


@pytest.mark.parametrize("name", [*OPERATORS, "unary", "convert", "bitcast", *FUNCTIONS])
def test_folding_agrees_with_the_gpu(name):
    rng, kernel = random.Random(SEED + name), Kernel()
    for form in forms_of(name, rng):
        arguments, results = zip(*samples_of(name, form, rng), strict=True)
        labels = [form.text.format(*map(literal, each)) for each in arguments]
        operands = [kernel.read(column) for column in zip(*arguments, strict=True)]
        kernel.write(form.text.format(*operands), labels, results)
        kernel.write(labels[0], ["the constant " + labels[0]] * SAMPLES, results[:1] * SAMPLES)
    assert kernel.expected
    wrong = {
        f"r = {label}: {path} is {expected}, and on the GPU {actual}": None
        for label, path, expected, type, actual in kernel.run()
        if not is_close(name, expected, actual, type)
    }
    assert not wrong, "\n".join(list(wrong)[:10])
