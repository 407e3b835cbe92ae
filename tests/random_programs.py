"""Seeded random compute shaders, each with the result that WGSL says it has.

They mix control flow, pointers, calls with effects inside expressions, and edge values. The result
comes from running Python functions that are built alongside the text, with nothing of the compiler.
"""

from collections import namedtuple
from contextlib import contextmanager
from itertools import pairwise
from random import Random

from integer_rules import edges, limits, operate, wrap
from random_expressions import (
    INTEGERS,
    ITEM,
    OVERRIDES,
    TYPES,
    VECTORS,
    Code,
    Expressions,
    Name,
    each_component,
    literal,
    load,
    parts_of,
    store,
    zero,
)

Function = namedtuple("Function", "name parameters result run")
Program = namedtuple("Program", "source trace items")

_ITEMS = "array<Item, 2>"
_HEADER = f"""\
struct Item {{ {", ".join(f"{name}: {type}" for name, type in ITEM.items())} }}
{" ".join(f"override {name}: {type} = {value};" for type, (name, value) in OVERRIDES.items())}
@group(0) @binding(0) var<storage> inputs: array<u32>;
@group(0) @binding(1) var<storage> floats: array<f32>;
@group(0) @binding(2) var<storage, read_write> items: {_ITEMS};
@group(0) @binding(3) var<storage, read_write> result: u32;
var<private> own: {_ITEMS};
var<workgroup> tile: {_ITEMS};
var<private> common_item: Item;
var<private> trace: u32;
fn note(value: u32) {{ trace = (trace ^ value) * 16777619u + 1u; }}
"""
# Only `main` names these, and it lends them to other functions, so no call breaks the alias rules.
_LENT = [
    Name(name, _ITEMS, "variable", space, name)
    for name, space in [("items", "storage"), ("own", "private"), ("tile", "workgroup")]
]
_SHARED = Name("common_item", "Item", "variable", "private", "shared")
_MAX_STEPS = 3000


class _TooLongError(Exception):
    pass


def random_program(seed):
    random = Random(seed)
    while True:
        try:
            return _Generator(random).program()
        except _TooLongError:
            continue


def _leaves(text, type):
    """The text of each scalar in a value."""
    if type in INTEGERS:
        return [text]
    if type == "Item":
        return [leaf for name, part in ITEM.items() for leaf in _leaves(f"{text}.{name}", part)]
    return [leaf for i, part in enumerate(parts_of(type)) for leaf in _leaves(f"{text}[{i}]", part)]


def _indent(text):
    return "{\n" + "".join(f"  {line}\n" for line in text.splitlines()) + "}"


class _Generator(Expressions):
    """A statement's `run` gives None, "break", "continue", or a one-element list for a return."""

    def __init__(self, random):
        super().__init__(random)
        self.count = self.steps = self.trace = 0
        self.jumps, self.result = [], None
        self.globals = {name.text: ([zero(name.type)], 0) for name in [*_LENT, _SHARED]}

    def program(self):
        texts = [self.function(f"f{number}") for number in range(self.random.randint(1, 3))]
        self.names, self.jumps = [_SHARED, *_LENT], []
        start = [self.filled(name) for name in self.names]
        body = self.sequence([*start, self.block(3, 6), *[self.noted(n) for n in self.names]])
        main = f"_ = &inputs; _ = &floats;\n{body.text}\nresult = trace;"
        body.run(dict(self.globals))
        source = "\n".join([_HEADER, *texts, "@compute @workgroup_size(1) fn main() "])
        return Program(source + _indent(main), self.trace, load(self.globals["items"]))

    def function(self, name):
        random, parameters, spelled = self.random, [], []
        for _ in range(random.randint(0, 3)):
            text, type = self.fresh(), random.choice(TYPES)
            space = random.choice([None, None, "function", "function", *[n.space for n in _LENT]])
            parameters.append(Name(text, type, "pointer" if space else "value", space, text))
            access = ", read_write" if space == "storage" else ""
            spelled.append(f"{text}: ptr<{space}, {type}{access}>" if space else f"{text}: {type}")
        self.names, self.jumps = [_SHARED, *parameters], ["return"]
        self.result = random.choice(TYPES)
        body = self.sequence([self.block(2, random.choice([0, 2, 3])), self.jump("return")])

        def run(env, arguments):
            given = {each.text: value for each, value in zip(parameters, arguments, strict=True)}
            return body.run({**self.globals, **given})[0]

        self.functions.append(Function(name, parameters, self.result, run))
        return f"fn {name}({', '.join(spelled)}) -> {self.result} {_indent(body.text)}\n"

    def filled(self, name):
        """Zeros would hide most faults. The second half of `tile` is left to show its own."""
        if name.space != "workgroup":
            place = Code(name.text, lambda env: env[name.text])
            return self.assign(place, "", name.type, self.data(name.type))
        place = Code(name.text + "[0]", lambda env: (env[name.text][0][0], 0))
        return self.assign(place, "", "Item", self.data("Item"))

    def fresh(self):
        self.count += 1
        return f"v{self.count}"

    def step(self):
        self.steps += 1
        if self.steps > _MAX_STEPS:
            raise _TooLongError

    @contextmanager
    def scope(self, jumps=None):
        names, outer = self.names.copy(), self.jumps
        self.jumps = outer if jumps is None else jumps
        yield
        self.names, self.jumps = names, outer

    def sequence(self, statements):
        def run(env):
            self.step()
            return next(filter(None, (statement.run(env) for statement in statements)), None)

        return Code("\n".join(each.text for each in statements if each.text), run)

    def block(self, depth, size, jumps=None, may_jump=False):
        with self.scope(jumps):
            known = len(self.names)
            statements = [self.statement(depth) for _ in range(size)]
            statements += [self.noted(name) for name in self.names[known:][-3:]]
            if may_jump and self.jumps and self.random.random() < 0.4:
                statements.append(self.jump(self.random.choice(self.jumps)))
        return self.sequence(statements)

    def inner(self, depth, jumps=None):
        return self.block(depth - 1, self.random.randint(0, 2), jumps, may_jump=True)

    def noted(self, name):
        def mix(value):
            if isinstance(value, list):
                for part in value:
                    mix(part)
            else:
                self.trace = wrap("u32", (self.trace ^ wrap("u32", value)) * 16777619 + 1)

        text = f"(*{name.text})" if name.kind == "pointer" else name.text
        notes = " ".join(f"note(u32({leaf}));" for leaf in _leaves(text, name.type))
        read = (lambda value: value) if name.kind == "value" else load
        return Code(notes, lambda env: mix(read(env[name.text])))

    def jump(self, kind):
        if kind != "return":
            return Code(kind + ";", lambda env: kind)
        value = self.value(self.result)
        return Code(f"return {value.text};", lambda env: [value.run(env)])

    def statement(self, depth):
        simple = [self.declaration, self.declaration, self.pointer, self.assignment, self.effect]
        nested = [self.branches, self.branches, self.switch, self.for_loop, self.loop]
        if depth > 0 and self.random.random() < 0.5:
            return self.random.choice(nested)(depth)
        return self.random.choice([*simple, self.assignment])() or self.declaration()

    def declare(self, word, type, value):
        text = self.fresh()
        is_let = word == "let"
        self.names.append(Name(text, type, "value" if is_let else "variable", "function", text))

        def run(env):
            first = value.run(env) if value else zero(type)
            env[text] = first if is_let else ([first], 0)

        return Code(f"{word} {text}: {type}{' = ' + value.text if value else ''};", run)

    def declaration(self):
        word, type = self.random.choice(["let", "var"]), self.random.choice(TYPES)
        bare = word == "var" and self.random.random() < 0.3
        return self.declare(word, type, None if bare else self.operand(type, self.depth()))

    def depth(self):
        return self.random.choice([0, 1, 2, 3])

    def pointer(self):
        type = self.random.choice(TYPES)
        if not (found := self.place(type, 2, whole=True)):
            return None
        (place, origin), text = found, self.fresh()
        self.names.append(Name(text, type, "pointer", origin.space, origin.root))
        return Code(f"let {text} = &{place.text};", lambda env: env.update({text: place.run(env)}))

    def assignment(self):
        type = self.random.choice(TYPES)
        if not (found := self.place(type, 2)):
            return None
        op = self.random.choice(["", "", "", *"+-*/%&|^", "<<", ">>"])
        if op and (type in INTEGERS or type in VECTORS):
            return self.assign(found[0], op, type, self.right_side(op, type, self.depth()))
        return self.assign(found[0], "", type, self.value(type, self.depth()))

    def assign(self, place, op, type, value):
        def run(env):
            target = place.run(env)
            old, new = load(target), value.run(env)
            store(target, each_component(op, VECTORS.get(type, [type])[0], old, new) if op else new)

        return Code(f"{place.text} {op}= {value.text};", run)

    def effect(self):
        call = self.call(None, 2)

        def run(env):
            call.run(env)

        return call and Code(f"_ = {call.text};", run)

    def branches(self, depth):
        arms = [(self.condition(), self.inner(depth)) for _ in range(self.random.choice([1, 1, 5]))]
        otherwise = self.inner(depth) if self.random.random() < 0.4 else self.sequence([])
        text = " else ".join(f"if {test.text} {_indent(body.text)}" for test, body in arms)

        def run(env):
            return next((body for test, body in arms if test.run(env)), otherwise).run(env)

        return Code(text + (f" else {_indent(otherwise.text)}" if otherwise.text else ""), run)

    def switch(self, depth):
        selector = self.value("u32", 1)
        labels = self.random.sample(["0", "1", "2", "3", "default"], 5)
        cuts = [0, *sorted(self.random.sample(range(1, 5), self.random.randint(0, 3))), 5]
        groups = [labels[start:end] for start, end in pairwise(cuts)]
        cases = [(group, self.inner(depth, [*self.jumps, "break"])) for group in groups]
        text = "\n".join(f"case {', '.join(group)} {_indent(body.text)}" for group, body in cases)

        def run(env):
            label = str(number) if (number := selector.run(env) % 5) < 4 else "default"
            outcome = next(body for group, body in cases if label in group).run(env)
            return None if outcome == "break" else outcome

        return Code(f"switch {selector.text} % 5u {_indent(text)}", run)

    def counting(self):
        """A counter's declaration, the test that it may go on, and its step. It may wrap."""
        random, type = self.random, self.random.choice(INTEGERS)
        op, stride = random.choice("++-"), random.choice([1, 1, 2])
        start = random.choice([0, 0, 1, 3, limits(type)[1] - 2, *edges(type)])
        end = operate(op, type, start, stride * random.randint(1, 4))
        tests = ["<", "<", "<=", "!="] if op == "+" else [">", ">=", "!="]
        declaration = self.declare("var", type, literal(type, start))
        name = self.names[-1].text
        counter = Code(name, lambda env: env[name])
        limit = literal(type, end) if random.random() < 0.8 else self.value(type, 1)
        value = Code(name, lambda env: load(env[name]))
        test = self.comparison(value, random.choice(tests), limit)
        return declaration, test, self.assign(counter, op, type, literal(type, stride))

    def loop_jumps(self):
        return [*[each for each in self.jumps if each == "return"], "break", "continue", "continue"]

    def repeat(self, first, test, body, update, stop=None):
        def run(env):
            first.run(env)
            while not test or test.run(env):
                outcome = body.run(env)
                if outcome not in (None, "continue"):
                    return None if outcome == "break" else outcome
                update.run(env)
                if stop and not stop.run(env):
                    break
            return None

        return run

    def for_loop(self, depth):
        with self.scope():
            first, test, update = self.counting()
            body = self.block(depth - 1, self.random.randint(1, 3), self.loop_jumps())
        text = f"for ({first.text} {test.text}; {update.text[:-1]}) {_indent(body.text)}"
        return Code(text, self.repeat(first, test, body, update))

    def loop(self, depth):
        first, test, step = self.counting()
        at_end = self.random.random() < 0.5
        with self.scope(self.loop_jumps()):
            carried = [self.declaration() for _ in range(self.random.randint(0, 2))]
            rest = self.block(depth - 1, self.random.randint(1, 3))
            body = self.sequence([*carried, rest])
            update = self.sequence([self.block(depth - 1, self.random.randint(0, 2), []), step])
        head = "" if at_end else f"if !{test.text} {{ break; }}\n"
        tail = update.text + (f"\nbreak if !{test.text};" if at_end else "")
        text = f"{first.text}\nloop " + _indent(f"{head}{body.text}\ncontinuing {_indent(tail)}")
        before, after = (None, test) if at_end else (test, None)
        return Code(text, self.repeat(first, before, body, update, after))
