"""Random WGSL expressions, each with a Python function that says what it must give.

A value is an int, a bool, or a list of parts. An environment maps each name to a value, or for a
variable or a pointer to a place. A place is `(list, index)`. An index out of bounds goes to the
last element, which is the one choice among WGSL's that `bounds_checks` documents.
"""

import operator
from collections import namedtuple
from copy import deepcopy

from integer_rules import edges, limits, operate, saturate, wrap

Code = namedtuple("Code", "text run")
Name = namedtuple("Name", "text type kind space root")
"""`kind` is "value", "variable" or "pointer". `root` is what alias analysis traces a place to."""

INTEGERS = ["i32", "u32"]
VECTORS = {"vec2<u32>": ("u32", 2), "vec3<i32>": ("i32", 3), "vec3<u32>": ("u32", 3)}
INDEXED = {**VECTORS, "array<i32, 3>": ("i32", 3), "array<Item, 2>": ("Item", 2)}
ITEM = {"count": "i32", "pair": "vec2<u32>", "list": "array<i32, 3>"}
TYPES = [*INTEGERS * 4, *INDEXED, "Item"]
INPUTS = edges("u32")
FLOATS = [0.75, -0.75, -3.5, 2.0**31, -(2.0**31), 2.0**31 - 128, 2.0**32, -(2.0**70), 2.0**70]
OVERRIDES = {"i32": ("signed_step", -3), "u32": ("unsigned_step", 5)}

_COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
_BIT_MAPS = ["countOneBits", "countLeadingZeros", "countTrailingZeros", "reverseBits"]
_MAPS = [*_BIT_MAPS, "firstLeadingBit", "firstTrailingBit", "abs"]


def parts_of(type):
    if type == "Item":
        return list(ITEM.values())
    return [INDEXED[type][0]] * INDEXED[type][1] if type in INDEXED else []


def zero(type):
    return [zero(part) for part in parts_of(type)] or 0


def load(place):
    return deepcopy(place[0][place[1]])


def store(place, value):
    """In place, since pointers to parts of the old value live on."""
    if isinstance(value, list):
        for index, part in enumerate(value):
            store((place[0][place[1]], index), part)
    else:
        place[0][place[1]] = value


def contains(whole, type):
    return whole == type or any(contains(part, type) for part in set(parts_of(whole)))


def each_component(name, scalar, *values):
    count = max(len(value) if isinstance(value, list) else 0 for value in values)
    if not count:
        return operate(name, scalar, *values)
    columns = [value if isinstance(value, list) else [value] * count for value in values]
    return [operate(name, scalar, *row) for row in zip(*columns, strict=True)]


def combine(text, function, *operands):
    """`text` over operands that are evaluated left to right."""
    return Code(
        text.format(*[operand.text for operand in operands]),
        lambda env: function(*[operand.run(env) for operand in operands]),
    )


def literal(type, value):
    if type in VECTORS:
        part = literal(VECTORS[type][0], value)
        return Code(f"{type}({part.text})", lambda env: [value] * VECTORS[type][1])
    return Code(f"i32({value})" if type == "i32" else f"{value}u", lambda env: value)


class Expressions:
    """None that `value` gives is a const-expression, so WGSL's checks on those never apply."""

    def __init__(self, random):
        self.random = random
        self.names = []
        self.functions = []

    def value(self, type, depth=3):
        random = self.random
        if type == "bool":
            return self.condition(depth)
        if depth > 0 and random.random() < 0.12 and (call := self.call(type, depth - 1)):
            return call
        if depth <= 0 or random.random() < 0.25:
            return self._named(type, depth) or self._built(type, 0)
        if (type in INTEGERS or type in VECTORS) and random.random() < 0.8:
            return self._operation(type, depth - 1)
        return self._built(type, depth - 1)

    def data(self, type):
        """A value whose every scalar comes from an input buffer."""
        if type in INTEGERS:
            return self._built(type, 0)
        return _constructed(type, [self.data(part) for part in parts_of(type)])

    def operand(self, type, depth, allowed=None):
        """A value, a literal or an override. A literal is one of `allowed`, if that is given."""
        scalar, roll = VECTORS.get(type, [type])[0], self.random.random()
        if roll < 0.3 and scalar in INTEGERS:
            return literal(type, self.random.choice(allowed or [*edges(scalar), 1, 2, 3, 4]))
        if roll < 0.35 and type in INTEGERS:
            return Code(OVERRIDES[type][0], lambda env: OVERRIDES[type][1])
        return self.value(type, depth)

    def right_side(self, op, type, depth):
        scalar, count = VECTORS.get(type, (type, 1))
        if op in ("<<", ">>"):
            return self.operand("u32" if count == 1 else f"vec{count}<u32>", depth, range(32))
        if op in "+-*/%" and self.random.random() < 0.3:
            type = scalar
        return self.operand(type, depth, [*edges(scalar)[1:], 3, 4] if op in "/%" else None)

    def condition(self, depth=2):
        random, roll = self.random, self.random.random()
        if depth > 0 and roll < 0.3:
            op, a, b = random.choice(["&&", "||"]), *[self.condition(depth - 1) for _ in "ab"]
            text = f"({a.text} {op} {b.text})"
            return Code(text, lambda env: b.run(env) if a.run(env) == (op == "&&") else op == "||")
        if depth > 0 and roll < 0.4:
            return combine("!{}", operator.not_, self.condition(depth - 1))
        type = random.choice(INTEGERS)
        left = self.value(type, random.choice([0, depth]))
        return self.comparison(left, random.choice(list(_COMPARISONS)), self.operand(type, depth))

    def comparison(self, left, op, right):
        return combine(f"({{}} {op} {{}})", getattr(operator, _COMPARISONS[op]), left, right)

    def place(self, type, depth, space=None, apart=(), whole=False):
        """A place and its Name, or None. With `whole` it is no vector's component."""
        names = [name for name in self.names if name.kind != "value" and name.root not in apart]
        names = [n for n in names if space in (None, n.space) and contains(n.type, type)]
        if not names:
            return None
        name = self.random.choice(names)
        text = f"(*{name.text})" if name.kind == "pointer" else name.text
        start = Code(text, lambda env: env[name.text])
        code, in_vector = self._reach(start, name.type, type, depth)
        return None if whole and in_vector else (code, name)

    def call(self, type, depth):
        fitting = [each for each in self.functions if type in (None, each.result)]
        if not fitting:
            return None
        function, arguments, roots = self.random.choice(fitting), [], []
        for parameter in function.parameters:
            if parameter.kind == "value":
                arguments.append(self.operand(parameter.type, depth))
                continue
            found = self.place(parameter.type, depth, parameter.space, ["shared", *roots], True)
            if found is None:
                return None
            arguments.append(Code("&" + found[0].text, found[0].run))
            roots.append(found[1].root)
        text = f"{function.name}({', '.join(each.text for each in arguments)})"
        return Code(text, lambda env: function.run(env, [each.run(env) for each in arguments]))

    def _reach(self, code, whole, type, depth):
        in_vector = False
        while whole != type:
            in_vector = whole in VECTORS
            options = [i for i, part in enumerate(parts_of(whole)) if contains(part, type)]
            number = self.random.choice(options)
            if whole == "Item":
                index = Code("." + list(ITEM)[number], lambda env, number=number: number)
            elif depth > 0 and self.random.random() < 0.7:
                index = combine("[{}]", int, self._index(depth - 1))
            else:
                index = Code(f"[{number}]", lambda env, number=number: number)
            code, whole = combine("{}{}", _element, code, index), parts_of(whole)[number]
        return code, in_vector

    def _index(self, depth):
        type = self.random.choice(INTEGERS)
        index = self.value(type, self.random.choice([0, depth]))
        if self.random.random() < 0.5:
            return index
        op, limit = self.random.choice("%&"), literal(type, self.random.randint(1, 4))
        return combine(f"({{}} {op} {{}})", lambda a, b: operate(op, type, a, b), index, limit)

    def _named(self, type, depth):
        names = [name for name in self.names if contains(name.type, type)]
        if not names or self.random.random() < 0.15:
            return None
        name = self.random.choice(names[-4:] if self.random.random() < 0.6 else names)
        text = f"(*{name.text})" if name.kind == "pointer" else name.text
        if name.kind == "value":
            start = Code(text, lambda env: ([env[name.text]], 0))
        else:
            start = Code(text, lambda env: env[name.text])
        return combine("{}", load, self._reach(start, name.type, type, depth)[0])

    def _built(self, type, depth):
        random = self.random
        if type not in INTEGERS:
            first, *rest = parts_of(type)
            parts = [self.value(first, depth), *[self.operand(each, depth) for each in rest]]
            return _constructed(type, parts)
        roll = random.random()
        if depth > 0 and roll < 0.4:
            source = self.value(random.choice([*INTEGERS, "bool"]), depth)
            return combine(type + "({})", lambda value: wrap(type, int(value)), source)
        if depth > 0 and roll < 0.55:
            table = [random.choice(edges(type)) for _ in range(3)]
            text = f"array({', '.join(literal(type, each).text for each in table)})[{{}}]"
            return combine(text, lambda at: load(_element(([table], 0), at)), self._index(depth))
        name, table = ("floats", FLOATS) if roll > 0.85 else ("inputs", INPUTS)
        index = self._index(depth - 1) if depth else literal("u32", random.randrange(len(table)))
        convert = saturate if name == "floats" else wrap
        text = f"{type}({name}[{{}}])"
        return combine(text, lambda at: convert(type, load(_element(([table], 0), at))), index)

    def _operation(self, type, depth):
        random, scalar = self.random, VECTORS.get(type, [type])[0]
        first, roll = self.value(type, depth), random.random()
        if roll < 0.65:
            name = random.choice([*"++--**//%%&|^", "<<", ">>"])
            text, rest = f"({{}} {name} {{}})", [self.right_side(name, type, depth)]
        elif roll < 0.72:
            name = random.choice(["negate", "~"]) if scalar == "i32" else "~"
            text, rest = "(-{})" if name == "negate" else "(~{})", []
        elif roll < 0.79:
            rest = [self.operand(type, depth), self.condition(depth)]
            return combine("select({}, {}, {})", lambda f, t, c: t if c else f, first, *rest)
        else:
            name = random.choice([*_MAPS, "min", "max", "clamp", "extractBits", "insertBits"])
            rest = self._arguments(name, type, depth)
            text = f"{name}({', '.join(['{}'] * (len(rest) + 1))})"
        return combine(text, lambda *values: each_component(name, scalar, *values), first, *rest)

    def _arguments(self, name, type, depth):
        if name in _MAPS:
            return []
        if name == "clamp":
            lowest = limits(VECTORS.get(type, [type])[0])[0]
            return [self.operand(type, depth, [lowest, 0]), self.value(type, depth)]
        if name in ("min", "max"):
            return [self.operand(type, depth)]
        field = [self.operand("u32", depth, range(17)) for _ in range(2)]
        return field if name == "extractBits" else [self.operand(type, depth), *field]


def _constructed(type, parts):
    return combine(f"{type}({', '.join(['{}'] * len(parts))})", lambda *values: [*values], *parts)


def _element(place, index):
    whole = place[0][place[1]]
    return whole, min(wrap("u32", index), len(whole) - 1)
