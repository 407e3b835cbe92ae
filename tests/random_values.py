"""Random types, and random expressions over the variables that are in scope."""

from collections import namedtuple

from random_trees import (
    BOOL,
    COMPARISONS,
    F32,
    I32,
    U32,
    Node,
    Type,
    inside,
    matrix,
    repeated,
    scalar_count,
    vector,
    width,
)

Visible = namedtuple("Visible", "place space root")
"""`space` is None for what cannot be written. Two places with one `root` may overlap."""

INPUTS = Type("struct", (vector(U32, 4), vector(I32, 4), vector(F32, 4)), "Inputs")
_TEXTURING = ["sample at a level", "sample at an offset", "load", "load integers", "compare"]
_MAX_SCALARS = 32


def name(text, type):
    return Node("name", type, detail=text)


def literal(type, value):
    if type.parts:
        return Node("construct", type, [literal(type.scalar, value)])
    return Node("literal", type, detail=value)


def part(base, index):
    if isinstance(index, Node):
        return Node("part", base.type.parts[0], [base, index])
    return Node("part", base.type.parts[index], [base], index)


def operation(word, type, *operands):
    return Node("operation", type, operands, word)


class Values:
    """None that `value` gives is a constant expression, so WGSL's checks on those never apply."""

    def __init__(self, random, shader, has_gather):
        self.random, self.shader = random, shader
        self.visible, self.constants, self.favourites = [], [], []
        self.inputs = None
        self.texturing = [*_TEXTURING, *["gather"] * has_gather] * (shader.stage == "fragment")
        # A typed cbuffer has no matrix of two rows.
        self.rows = random.choice([[2, 3, 4], [3, 4]])

    def chance(self, probability):
        return self.random.random() < probability

    def new_type(self, depth=2):
        pick = self.random.choice
        kind = pick(["vector"] * 4 + ["matrix"] * 2 + ["array", "array", "struct"] * (depth > 0))
        if kind == "vector":
            return vector(pick([F32, F32, F32, I32, U32]), pick([1, 1, 2, 3, 3, 4, 4]))
        if kind == "matrix":
            return matrix(pick([2, 3, 4]), pick(self.rows))
        if kind == "struct":
            return pick(self.shader.structs[1:] or [F32])
        type = self.array(self.new_type(depth - 1), pick([1, 1, 2, 2, 3, 5]))
        return type if scalar_count(type) <= _MAX_SCALARS else type.parts[0]

    def array(self, element, count):
        """It has two elements where one would meet a fault of the source's own compiler."""
        if self.shader.language != "wgsl" and count == 1 and element.is_aggregate:
            if any(each.kind == "matrix" for each in inside(element)):
                count = 2
        return repeated("array", element, count)

    def new_struct(self):
        parts = [self.new_type() for _ in range(self.random.choice([1, 2, 2, 3, 4]))]
        while len(parts) > 1 and sum(map(scalar_count, parts)) > _MAX_SCALARS:
            parts.pop()
        return Type("struct", tuple(parts), f"S{len(self.shader.structs)}")

    def type(self):
        """Mostly one that the shader has already, so that values flow from place to place."""
        if self.chance(0.2):
            return self.new_type()
        if self.chance(0.05):
            return BOOL
        type = self.random.choice([*self.favourites, *[e.place.type for e in self.visible[-3:]]])
        while type.parts and self.chance(0.35):
            type = self.random.choice(type.parts)
        return type

    def numbers(self, type):
        if type.parts:
            return [self.numbers(each) for each in type.parts]
        if type is U32:
            return self.random.getrandbits(self.random.choice([2, 4, 32]))
        return self.random.randint(0, 1) if type is BOOL else self.random.randint(-4, 9)

    def constant(self, type):
        if not type.parts:
            return literal(type, self.numbers(type))
        if self.chance(0.15):
            return Node("zero", type)
        return Node("construct", type, map(self.constant, type.parts))

    def input(self, type):
        """A value that no compiler can know, and that is never undefined."""
        if type.parts:
            return Node("construct", type, map(self.input, type.parts))
        if type is BOOL:
            return operation("<", BOOL, self.input(I32), literal(I32, 3))
        index = self.random.randrange(4)
        if self.chance(0.3):
            mixed = operation("+", U32, name("lane", U32), literal(U32, index))
            index = operation("&", U32, mixed, literal(U32, 3))
        return part(part(self.inputs, [U32, I32, F32].index(type)), index)

    def operand(self, type, depth):
        if not self.chance(0.25):
            return self.value(type, depth)
        fitting = [each for each in self.constants if type in inside(each.type)]
        if fitting and self.chance(0.6):
            return self.reach(self.random.choice(fitting), type, depth)
        return self.constant(type) if scalar_count(type) <= 16 else Node("zero", type)

    def value(self, type, depth):
        if depth > 0 and self.chance(0.15):
            fitting = [e for e in self.shader.functions if e.is_pure and type in inside(e.result)]
            if fitting:
                function = self.random.choice(fitting)
                arguments = [self.operand(each.type, depth - 1) for each in function.parameters]
                return self.reach(Node("call", function.result, arguments, function), type, 0)
        if depth <= 0 or self.chance(0.55 if type.is_aggregate else 0.25):
            return self.named(type, depth) or self.built(type, 0)
        if type.is_aggregate or self.chance(0.2):
            return self.built(type, depth - 1)
        if type.scalar is BOOL:
            return self.condition(type, depth - 1)
        return (self.matrix if type.kind == "matrix" else self.number)(type, depth - 1)

    def named(self, type, depth):
        fitting = [each.place for each in self.visible if type in inside(each.place.type)]
        if type.kind == "vector" and (not fitting or self.chance(0.2)):
            other = vector(type.scalar, self.random.randint(2, 4))
            if others := [each.place for each in self.visible if other in inside(each.place.type)]:
                indices = self.random.choices(range(width(other)), k=width(type))
                base = self.reach(self.random.choice(others), other, depth)
                return Node("swizzle", type, [base], indices)
        recent = fitting[-3:] if self.chance(0.5) else fitting
        return self.reach(self.random.choice(recent), type, depth) if fitting else None

    def reach(self, node, type, depth):
        """A part of that type."""
        while node.type is not type:
            whole = node.type
            index = self.random.choice([i for i, p in enumerate(whole.parts) if type in inside(p)])
            if whole.kind != "struct" and self.chance(0.15 if whole.kind == "vector" else 0.45):
                index = self.below(len(whole.parts), depth - 1) if depth >= 0 else index
            node = part(node, index)
        return node

    def below(self, limit, depth, type=U32):
        """A number from 0 up to the limit."""
        op, right = ("%", limit) if limit & limit - 1 or limit == 1 else ("&", limit - 1)
        return operation(op, type, self.value(type, min(depth, 1)), literal(type, right))

    def built(self, type, depth):
        if not type.parts:
            return self.converted(type, depth) if depth > 0 else self.input(type)
        parts = list(type.parts)
        if type.kind == "vector" and self.chance(0.5):
            first = self.random.randint(1, len(parts) - 1)
            parts = [vector(type.scalar, count) for count in (first, len(parts) - first)]
            parts = [type.scalar] if self.chance(0.3) else parts
        rest = [self.operand(each, depth) for each in parts[1:]]
        return Node("construct", type, [self.value(parts[0], depth), *rest])

    def converted(self, type, depth):
        sources = {F32: [I32, U32, BOOL], I32: [F32, U32, BOOL], U32: [I32, BOOL], BOOL: [I32, F32]}
        source = vector(self.random.choice(sources[type.scalar]), width(type))
        is_bounded = type.scalar is F32 and source.scalar is U32
        value = self.below(16, depth, source) if is_bounded else self.value(source, depth)
        return operation("convert", type, value)

    def condition(self, type, depth):
        pick = self.random.choice
        if type is BOOL and depth > 0 and self.chance(0.4):
            word = pick(["&&", "||", "!", "any", "all"])
            if word in ("any", "all"):
                return operation(word, BOOL, self.value(vector(BOOL, pick([2, 3, 4])), depth))
            return operation(word, BOOL, *[self.value(BOOL, depth) for _ in word])
        op, compared = pick(list(COMPARISONS)), vector(pick([F32, F32, I32, U32]), width(type))
        word = op if type is BOOL else COMPARISONS[op][1]
        return operation(word, type, self.value(compared, depth), self.operand(compared, depth))

    def matrix(self, type, depth):
        columns, rows, inner = len(type.parts), width(type.parts[0]), self.random.choice(self.rows)
        word, first, *rest = self.random.choice(
            [
                ("+", type, type),
                ("-", type, type),
                ("*", type, F32),
                ("transpose", matrix(rows, columns)),
                ("matrix * matrix", matrix(inner, rows), matrix(columns, inner)),
            ]
        )
        rest = [self.operand(each, depth) for each in rest]
        return operation(word, type, self.value(first, depth), *rest)

    def number(self, type, depth):
        """An operation that gives a scalar or a vector."""
        scalar, count, other = type.scalar, width(type), self.random.randint(2, 4)
        if type is vector(F32, 4) and self.texturing and self.chance(0.4):
            return self.texel(self.random.choice(self.texturing), depth)
        if self.chance(0.08):
            return self.converted(type, depth)
        if scalar is not F32 and self.chance(0.25):
            op = self.random.choice(["/", "%", "<<", ">>"])
            return operation(op, type, self.value(type, depth), self.right_side(op, type, depth))
        if self.chance(0.05):
            limits = literal(type, 0 if scalar is U32 else -5), literal(type, 20)
            return operation("clamp", type, self.value(type, depth), *limits)
        forms = [(word, type, type) for word in [*"+++--**", "min", "max"]]
        forms += [("*", type, scalar), ("+", scalar, type), ("?", BOOL, type, type)]
        forms += [("select", vector(BOOL, count), type, type)] * (count > 1)
        if scalar is not U32:
            forms += [(word, type) for word in ("negate", "abs", "sign")]
        if scalar is not F32:
            forms += [("~", type), *[(word, type, type) for word in "&|^"]]
        else:
            forms += [(self.random.choice(["floor", "trunc", "round", "fract"]), type)] * 2
            forms += [("step", type, type), ("mix", type, type, type), ("fma", type, type, type)]
            forms += [("cross", type, type)] * (count == 3)
            between = vector(F32, other)
            forms += [("dot", between, between)] * 3 * (count == 1)
            forms += [("matrix * vector", matrix(other, count), between)] * 3 * (count > 1)
            forms += [("vector * matrix", between, matrix(count, other))] * 2 * (count > 1)
        word, first, *rest = self.random.choice(forms)
        rest = [self.operand(each, depth) for each in rest]
        return operation(word, type, self.value(first, depth), *rest)

    def right_side(self, op, type, depth):
        """A divisor from 1 to 8, or a shift count below 32."""
        if op in ("<<", ">>"):
            type = vector(U32, width(type))
            return self.below(32, depth, type) if self.chance(0.5) else literal(type, 3)
        if self.chance(0.5):
            return literal(type, self.random.randint(2, 7))
        return operation("+", type, self.below(8, depth, type), literal(type, 1))

    def texel(self, word, depth):
        at = self.below(4, depth, vector(U32, 2))
        return operation(word, vector(F32, 4), at, self.below(2, depth))
