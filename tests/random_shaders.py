"""Seeded random shaders that resemble real code, in WGSL, GLSL or HLSL, with their answers.

They build aggregates from variables that change, keep matrices and nested structs in each address
space, pass places to functions, and read textures. Each is run in Python as it is made, and an
operation that proves undefined or inexact is replaced by an input.
"""

from contextlib import contextmanager, suppress
from itertools import pairwise
from random import Random

from random_answers import TooLongError, UndefinedError, answers
from random_trees import (
    BOOL,
    F32,
    I32,
    U32,
    Function,
    Global,
    Node,
    Parameter,
    Shader,
    Type,
    inside,
    repeated,
    scalar_count,
    vector,
    width,
)
from random_values import INPUTS, Values, Visible, literal, name, operation, part

_LANE, _TRACE = name("lane", U32), name("trace", U32)
_MAX_WEIGHT = 1000
"""A software driver takes seconds to compile a heavier shader."""


def random_shader(seed, language, stage, has_gather=True):
    """The Shader, and what `answers` gives for it."""
    random = Random(seed)
    while True:
        lanes = 8 if stage == "fragment" else random.choice([1, 4])
        generator = _Generator(random, Shader(language, stage, lanes), has_gather)
        shader = generator.generate()
        if sum(map(_weight, shader.phases)) <= _MAX_WEIGHT:
            with suppress(TooLongError):
                return shader, generator.repaired()


def _weight(node, is_base=False):
    """How many scalars its code handles, with each call inlined."""
    own = scalar_count(node.type) if node.type and not is_base else 0
    own += _weight(node.detail.body) if node.kind == "call" else 0
    return own + sum(_weight(e, node.kind == "part" and not i) for i, e in enumerate(node.parts))


def _block(statements=()):
    return Node("block", None, statements)


def _assign(place, value, op=None):
    return Node("assign", None, [place, value], op)


def _note_function():
    scaled = operation("*", U32, _TRACE, literal(U32, 31))
    body = _block([_assign(_TRACE, operation("+", U32, scaled, name("word", U32)))])
    return Function("note", [Parameter("word", U32, "in", None)], None, body, False)


class _Generator(Values):
    def __init__(self, random, shader, has_gather):
        super().__init__(random, shader, has_gather)
        self.count, self.jumps, self.result, self.is_pure = 0, [], None, False
        self.note = _note_function()
        self.lent = []
        """Only `main` names these, and it lends them to other functions, so nothing is aliased."""

    def repaired(self):
        while True:
            try:
                return answers(self.shader)
            except UndefinedError as error:
                if error.node.kind == "assign":
                    error.node.become(
                        _assign(error.node.parts[0], self.input(error.node.parts[0].type))
                    )
                else:
                    error.node.become(self.input(error.node.type))

    def generate(self):
        shader, random = self.shader, self.random
        shader.structs.append(INPUTS)
        for _ in range(random.randint(2, 3)):
            shader.structs.append(self.new_struct())
        self.favourites = [*shader.structs[1:], self.new_type(), self.new_type(), U32]
        self.declare_globals()
        shader.functions.append(self.note)
        for number in range(random.randint(1, 3)):
            shader.functions.append(self.function(f"f{number}"))
        self.main()
        return shader

    def held(self):
        """A type for a buffer or a global variable."""
        type = self.random.choice(self.favourites[:-1])
        return self.array(type, self.random.randint(1, 2)) if self.chance(0.2) else type

    def struct(self, text, *parts):
        self.shader.structs.append(Type("struct", parts, text))
        return self.shader.structs[-1]

    def add_global(self, text, space, type, first=None):
        if space in ("uniform", "immediate", "read", "read_write"):
            first = self.numbers(type)
            if self.shader.language == "glsl" and self.chance(0.3):
                self.shader.row_major.add(text)
        self.shader.globals.append(Global(text, space, type, first))
        return name(text, type)

    def declare_globals(self):
        shader, lanes = self.shader, self.shader.lanes
        own = [self.held(), self.held()]
        given = self.add_global("given", "uniform", self.struct("Scene", INPUTS, *own))
        self.inputs = part(given, 0)
        self.visible += [Visible(part(given, index), None, "given") for index in range(3)]
        if shader.stage == "compute":
            table = repeated("array", self.struct("Row", self.held()), 2)
            table = self.add_global("table", "read", table)
            index = operation("&", U32, _LANE, literal(U32, 1))
            self.visible.append(Visible(part(table, index), None, "table"))
            items = repeated("array", self.struct("Item", self.held(), self.held()), lanes)
            items = self.add_global("data", "read_write", items)
            self.lent.append(Visible(part(items, _LANE), "read_write", "data"))
            self.add_global("result", "read_write", repeated("array", U32, lanes))
            if self.chance(0.7):
                type = self.held() if lanes == 1 else repeated("array", self.held(), lanes)
                tile = self.add_global("tile", "workgroup", type)
                self.lent.append(
                    Visible(tile if lanes == 1 else part(tile, _LANE), "workgroup", "tile")
                )
        else:
            shader.lane_from = self.random.choice(["uv", "position"])
            self.add_global("color", "private", vector(U32, 4))
        small = [each for each in self.favourites if scalar_count(each) <= 16]
        small = [each for each in small if not each.is_aggregate]
        if shader.language != "hlsl" and self.chance(0.2):
            pushed = self.add_global("pushed", "immediate", self.random.choice(small))
            self.visible.append(Visible(pushed, None, "pushed"))
        for text in ("common_state", "own_state"):
            type = self.held()
            place = self.add_global(text, "private", type, self.constant(type))
            (self.lent if text == "own_state" else self.visible).append(
                Visible(place, "private", text)
            )
        type = self.held()
        self.constants.append(self.add_global("TABLE", "const", type, self.constant(type)))
        self.add_global("trace", "private", U32, literal(U32, 1))
        self.visible.append(Visible(self.add_global("lane", "private", U32), None, "lane"))
        # DXC's DXIL misreads a `row_major` matrix in `groupshared` memory.
        if shader.language == "hlsl" and all(each.space != "workgroup" for each in self.lent):
            members = [
                (s, i) for s in shader.structs for i, p in enumerate(s.parts) if p.kind == "matrix"
            ]
            shader.row_major.update(each for each in members if self.chance(0.5))

    def main(self):
        shader, first = self.shader, []
        self.jumps, self.is_pure = ["discard"] * (shader.stage == "fragment"), False
        for each in self.lent:
            if each.space == "workgroup" and (shader.language != "wgsl" or self.chance(0.7)):
                first.append(_assign(each.place, self.operand(each.place.type, 1)))
        self.visible += self.lent
        # A test can bind only the buffers that are used.
        first += [self.change(each.place) for each in self.lent if each.space == "read_write"]
        if shader.stage == "fragment":
            first.append(self.declare("let", self.texel("sample", 0)))
        known = len(self.visible)
        first += self.statements(3, self.random.randint(5, 8))
        for each in self.visible[:known]:
            first += self.notes(each.place, 1 if each.space in (None, "read_write") else 4)
        if shader.stage == "fragment":
            rest = [self.word(self.value(type, 2)) for type in (F32, I32, U32)]
            color = Node("construct", vector(U32, 4), [_TRACE, *rest])
            shader.phases = [_block([*first, _assign(name("color", color.type), color)])]
            return
        last = []
        for each in self.lent:
            if each.space == "workgroup" and shader.lanes > 1:
                neighbour = operation("^", U32, _LANE, literal(U32, 1))
                last += self.notes(part(each.place.parts[0], neighbour), 4)
        last.append(_assign(part(name("result", repeated("array", U32, 1)), _LANE), _TRACE))
        shader.phases = [_block(first), _block(last)] if last[1:] else [_block(first + last)]

    def function(self, text):
        random, parameters, start = self.random, [], []
        self.is_pure = self.chance(0.35)
        self.result = self.type() if self.is_pure or self.chance(0.6) else None
        with self.scope(["return"]):
            for _ in range(random.randint(1, 3)):
                mode = "in" if self.is_pure else random.choice(["in", "inout", "inout", "out"])
                type, space = self.type(), None if mode == "in" else "function"
                if space and self.chance(0.4):
                    lent = random.choice(self.lent)
                    type, space = lent.place.type, lent.space
                    while type.parts and type.kind != "vector" and self.chance(0.5):
                        type = random.choice(type.parts)
                place = name(self.fresh(), type)
                parameters.append(Parameter(place.detail, type, mode, space))
                if mode == "out":
                    start.append(_assign(place, self.operand(type, 2)))
                is_variable = mode == "in" and self.shader.language != "wgsl"
                self.visible.append(
                    Visible(place, "function" if is_variable else space, place.detail)
                )
            body = [*start, *self.statements(2, random.randint(1, 4)), self.jump("return")]
        return Function(text, parameters, self.result, _block(body), self.is_pure)

    def fresh(self):
        self.count += 1
        return f"v{self.count}"

    @contextmanager
    def scope(self, jumps):
        visible, outer = self.visible.copy(), self.jumps
        self.jumps = jumps
        yield
        self.visible, self.jumps = visible, outer

    def word(self, scalar):
        if scalar.type is F32:
            scalar = operation("convert", I32, scalar)
        return scalar if scalar.type is U32 else operation("convert", U32, scalar)

    def notes(self, place, count):
        """Mix some of its scalars into the result."""
        made = []
        for _ in range(0 if self.is_pure else min(count, scalar_count(place.type))):
            leaf = place
            while leaf.type.parts:
                leaf = part(leaf, self.random.randrange(len(leaf.type.parts)))
            made.append(Node("evaluate", None, [Node("call", None, [self.word(leaf)], self.note)]))
        return made

    def statements(self, depth, count):
        known = len(self.visible)
        made = [each for _ in range(count) for each in self.statement(depth)]
        return made + [note for each in self.visible[known:] for note in self.notes(each.place, 2)]

    def inner(self, depth, jumps, may_jump=True):
        with self.scope(jumps):
            made = self.statements(depth - 1, self.random.randint(1, 2 if may_jump else 3))
            if may_jump and jumps and self.chance(0.35):
                kind = self.random.choice(jumps)
                made += [self.jump(kind)] if kind != "discard" or self.chance(0.3) else []
        return _block(made)

    def jump(self, kind):
        has_value = kind == "return" and self.result
        return Node(kind, None, [self.value(self.result, 2)] if has_value else [])

    def statement(self, depth):
        """Gives a list."""
        if depth > 0 and self.chance(0.35):
            return [
                self.random.choice([self.branch, self.branch, self.loop, self.loop, self.switch])(
                    depth
                )
            ]
        kinds = [self.declaration, self.declaration, self.snapshot, *[self.assignment] * 3]
        kinds += [self.call] * 2 + [self.pointer] * (self.shader.language == "wgsl")
        return self.random.choice(kinds)() or self.declaration()

    def declare(self, kind, value):
        text = self.fresh()
        self.visible.append(
            Visible(name(text, value.type), "function" if kind == "var" else None, text)
        )
        return Node(kind, None, [value], text)

    def declaration(self):
        kind, type = self.random.choice(["let", "var", "var"]), self.type()
        is_constant = kind == "var" and self.chance(0.3)
        return [
            self.declare(
                kind, self.constant(type) if is_constant else self.value(type, self.depth())
            )
        ]

    def snapshot(self):
        """An aggregate that is made of a variable, which changes both before and after."""
        whole = self.type()
        whole = whole if whole.is_aggregate else self.array(whole, self.random.randint(1, 2))
        chosen = self.random.choice(whole.parts)
        made = [
            self.declare(
                "var", self.constant(chosen) if self.chance(0.7) else self.value(chosen, 0)
            )
        ]
        variable = self.visible[-1].place
        made.append(self.change(variable))
        parts = [variable if each is chosen else self.operand(each, 0) for each in whole.parts]
        made.append(
            self.declare(self.random.choice(["let", "var"]), Node("construct", whole, parts))
        )
        return made + [self.change(variable)] * self.chance(0.5)

    def depth(self):
        return self.random.choice([0, 1, 1, 2, 2, 3])

    def writable(self):
        if self.is_pure:
            return [each for each in self.visible if each.space == "function"]
        return [each for each in self.visible if each.space]

    def assignment(self):
        found = self.writable()
        return found and [
            self.change(self.random.choice(found[-3:] if self.chance(0.4) else found).place)
        ]

    def change(self, whole):
        type = whole.type
        while type.parts and self.chance(0.6):
            type = self.random.choice(type.parts)
        place = self.reach(whole, type, 1)
        if type.kind == "vector" and self.shader.language != "wgsl" and self.chance(0.3):
            indices = self.random.sample(range(width(type)), self.random.randint(2, width(type)))
            type = vector(type.scalar, len(indices))
            place = Node("swizzle", type, [place], indices)
        if type.is_aggregate or type.scalar is BOOL or self.chance(0.5):
            return _assign(place, self.operand(type, self.depth()))
        op = self.random.choice(
            "++-" if type.kind == "matrix" else "++-*" + "^|" * (type.scalar is not F32)
        )
        return _assign(place, self.operand(type, self.depth()), op)

    def place(self, type, among):
        """A place that WGSL can point at, and what it lies in. Or None."""
        for found in self.random.sample(among, len(among)):
            if type in inside(found.place.type):
                place = self.reach(found.place, type, 1)
                if place.kind != "part" or place.parts[0].type.kind != "vector":
                    return place, found
        return None

    def pointer(self):
        if not (found := self.place(self.type(), self.writable())):
            return None
        text = self.fresh()
        self.visible.append(found[1]._replace(place=name(text, found[0].type)))
        return [Node("pointer", None, [found[0]], text)]

    def call(self):
        functions = [each for each in self.shader.functions[1:] if not each.is_pure]
        if self.is_pure or not functions:
            return None
        function, before, arguments, roots = self.random.choice(functions), [], [], ["common_state"]
        for _, type, mode, space in function.parameters:
            if mode == "in":
                arguments.append(self.operand(type, 1))
                continue
            spaces = [space] if self.shader.language == "wgsl" else [space, "function"]
            among = [e for e in self.visible if e.space in spaces and e.root not in roots]
            found = self.place(type, among)
            if not found and "function" in spaces:
                before.append(self.declare("var", self.operand(type, 0)))
                found = self.visible[-1].place, self.visible[-1]
            if not found:
                return before
            arguments.append(found[0])
            roots.append(found[1].root)
        call = Node("call", function.result, arguments, function)
        return [*before, self.declare("var", call) if call.type else Node("evaluate", None, [call])]

    def branch(self, depth):
        test, then = self.condition(BOOL, self.random.randint(0, 2)), self.inner(depth, self.jumps)
        return Node(
            "if",
            None,
            [test, then, self.inner(depth, self.jumps, False) if self.chance(0.4) else _block()],
        )

    def switch(self, depth):
        selector, labels = self.below(5, 1), self.random.sample([0, 1, 2, 3, None], 5)
        cuts = [0, *sorted(self.random.sample(range(1, 5), self.random.randint(1, 2))), 5]
        may_fall = self.shader.language != "wgsl"
        cases = [(labels[a:b], may_fall and b < 5 and self.chance(0.25)) for a, b in pairwise(cuts)]
        bodies = [self.inner(depth - 1, [*self.jumps, "break"]) for _ in cases]
        return Node("switch", None, [selector, *bodies], cases)

    def loop(self, depth):
        limit = self.below(4, 0) if self.chance(0.5) else literal(U32, self.random.randint(1, 4))
        counter, form = self.fresh(), self.random.choice(["for", "for", "while", "do"])
        jumps = [*[each for each in self.jumps if each == "return"], "break", "continue"]
        with self.scope(jumps):
            self.visible.append(Visible(name(counter, U32), None, counter))
            body = self.inner(depth, jumps, may_jump=False)
        return Node("loop", None, [limit, body], (form, counter))
