"""Work out what a random shader must give, by the languages' rules and with nothing of ours.

Every float is a whole number of at most `LARGEST`, so that sums of products are exact in any order.
"""

from integer_rules import limits, wrap
from random_trees import F32, I32, OPERATIONS, U32, Node

LARGEST = 1000
_MAX_STEPS = 6000


class UndefinedError(Exception):
    """The operation `node` has no one result, or no exact one."""

    def __init__(self, node):
        self.node = node


class TooLongError(Exception):
    pass


class _DiscardError(Exception):
    pass


def answers(shader):
    """The last content of each writable buffer by its name, or each pixel's `color`."""
    return _Machine(shader).run()


def filled(type, number=0):
    return [filled(part, number) for part in type.parts] or number


def _copied(value):
    return [_copied(part) for part in value] if isinstance(value, list) else value


def _store(place, value):
    """In place, since pointers to parts of the old value live on."""
    holder, key = place
    if isinstance(value, list):
        for index, part in enumerate(value):
            _store((holder[key], index), part)
    else:
        holder[key] = value


def _by_component(run, scalar, values):
    counts = [len(value) for value in values if isinstance(value, list)]
    if not counts:
        return run(scalar, *values)
    rows = ([v[i] if isinstance(v, list) else v for v in values] for i in range(counts[0]))
    return [_by_component(run, scalar, row) for row in rows]


class _Machine:
    """An environment has a place for each name: a list and an index into it."""

    def __init__(self, shader):
        self.shader, self.steps, self.globals = shader, 0, {}

    def run(self):
        shader = self.shader
        shared = self.variables(private=False)
        lanes = [shared | self.variables(private=True) for _ in range(shader.lanes)]
        environments = [dict(each) for each in lanes]
        for phase in shader.phases:
            for number, self.globals in enumerate(lanes):
                _store(self.globals["lane"], number)
                try:
                    self.execute(phase, environments[number])
                except _DiscardError:
                    _store(self.globals["color"], [0] * 4)
        if shader.stage == "fragment":
            return {"color": [each["color"][0][0] for each in lanes]}
        return {e.name: shared[e.name][0][0] for e in shader.globals if e.space == "read_write"}

    def variables(self, private):
        made = {}
        for name, space, type, first in self.shader.globals:
            if (space == "private") == private:
                start = None if space == "workgroup" and self.shader.language != "wgsl" else 0
                value = self.value(first, {}) if isinstance(first, Node) else _copied(first)
                made[name] = [filled(type, start) if value is None else value], 0
        return made

    def place(self, node, env):
        if node.kind == "name":
            return env[node.detail]
        if node.kind != "part":
            return [self.value(node, env)], 0
        holder, key = self.place(node.parts[0], env)
        return holder[key], self.value(node.parts[1], env) if node.detail is None else node.detail

    def value(self, node, env):
        kind = node.kind
        if kind in ("name", "part"):
            holder, key = self.place(node, env)
            return _copied(holder[key])
        if kind == "literal":
            return node.detail
        if kind == "zero":
            return filled(node.type)
        if kind == "call":
            return self.call(node, env)
        values = [self.value(part, env) for part in node.parts]
        if kind == "swizzle":
            return [values[0][index] for index in node.detail]
        if kind == "operation":
            return self.operated(node, node.detail, node.type.scalar, values)
        if node.type.kind != "vector":
            return values
        flat = [x for value in values for x in (value if isinstance(value, list) else [value])]
        return flat * (len(node.type.parts) // len(flat))

    def operated(self, node, name, scalar, values):
        language, operation = self.shader.language, OPERATIONS[name]

        def fitted(_, number):
            if scalar is F32 and abs(number) > LARGEST:
                raise UndefinedError(node)
            if scalar is I32 and language == "hlsl" and name != "convert":
                if not limits("i32")[0] <= number <= limits("i32")[1]:
                    raise UndefinedError(node)
            return wrap(scalar.kind, number) if scalar in (I32, U32) else number

        def checked(kind, *numbers):
            if name == "%" and language == "glsl" and min(numbers) < 0:
                raise UndefinedError(node)
            return fitted(kind, operation.run(kind, *numbers))

        if operation.by_component:
            return _by_component(checked, scalar.kind, values)
        return _by_component(fitted, None, [operation.run(*values)])

    def call(self, node, env):
        inner = dict(self.globals)
        for parameter, argument in zip(node.detail.parameters, node.parts, strict=True):
            by_value = parameter.mode == "in"
            place = ([self.value(argument, env)], 0) if by_value else self.place(argument, env)
            inner[parameter.name] = place
        outcome = self.execute(node.detail.body, inner)
        return outcome[0] if outcome else None

    def execute(self, node, env):
        """Gives None, "break", "continue", or for a return a list of its value."""
        self.steps += 1
        if self.steps > _MAX_STEPS:
            raise TooLongError
        kind, parts = node.kind, node.parts
        if kind == "block":
            return next(filter(None, (self.execute(part, env) for part in parts)), None)
        if kind == "if":
            return self.execute(parts[1 if self.value(parts[0], env) else 2], env)
        if kind == "switch":
            return self.switch(node, env)
        if kind == "loop":
            return self.loop(node, env)
        if kind in ("break", "continue"):
            return kind
        if kind == "return":
            return [self.value(parts[0], env) if parts else None]
        if kind == "discard":
            raise _DiscardError
        if kind == "pointer":
            env[node.detail] = self.place(parts[0], env)
        elif kind in ("let", "var"):
            env[node.detail] = [self.value(parts[0], env)], 0
        elif kind == "assign":
            self.assign(node, env)
        else:
            self.value(parts[0], env)
        return None

    def assign(self, node, env):
        target, value = node.parts[0], self.value(node.parts[1], env)
        if node.detail:
            operands = [self.value(target, env), value]
            value = self.operated(node, node.detail, target.type.scalar, operands)
        if target.kind != "swizzle":
            _store(self.place(target, env), value)
            return
        holder, key = self.place(target.parts[0], env)
        for index, component in zip(target.detail, value, strict=True):
            holder[key][index] = component

    def switch(self, node, env):
        """`detail` has each case's labels, and whether it falls through. None is the default."""
        selector = self.value(node.parts[0], env)
        labels = [each for each, _ in node.detail]
        wanted = selector if any(selector in each for each in labels) else None
        for index in range([wanted in each for each in labels].index(True), len(labels)):
            outcome = self.execute(node.parts[1 + index], env)
            if outcome or not node.detail[index][1]:
                return None if outcome == "break" else outcome
        return None

    def loop(self, node, env):
        """A `for` steps its counter after the body, and a `while` or a `do` before it."""
        (form, name), (limit, body) = node.detail, node.parts
        counter = [0]
        env[name] = counter, 0
        while (form == "do" and counter[0] == 0) or counter[0] < self.value(limit, env):
            counter[0] += form != "for"
            outcome = self.execute(body, env)
            if outcome not in (None, "continue"):
                return None if outcome == "break" else outcome
            counter[0] += form == "for"
        return None
