"""Random GLSL compute shaders, dense with every kind of control flow and with side effects."""

from random import Random

WORDS = 16
_HEAD = """
layout(binding = 0) buffer Data { uint w[]; } data;
uint fuel = 300u, trace = 1u;
uint note(uint x) { trace = trace * 31u + x; return trace >> 7; }
uint bump(inout uint x) { x += 3u; return x * 5u; }
struct Pair { uvec3 v; uint a[2]; };
"""
_NAMES = ["a", "b", "c", "p.v.x", "p.v.z", "p.a[1]", "trace", "data.w[1]", "data.w[2]"]


def random_flow(seed):
    """The source, and the first content of its buffer."""
    writer = _Writer(Random(seed))
    start = "Pair p = Pair(uvec3(a, 2u, b), uint[2](b, 7u)); uint c = a ^ b;"
    end = "note(a + b + c + p.v.x + p.v.y + p.v.z + p.a[0] + p.a[1]);"
    source = _HEAD
    for index in range(2):
        body = writer.block(3, "")
        source += f"uint f{index}(uint a, uint b) {{ {start}\n{body}\nreturn {end} }}\n"
        writer.functions += 1
    calls = [f"data.w[{4 + n}] = f{n}(data.w[{n}], data.w[{n + 1}]);" for n in range(2)]
    source += f"void main() {{ {' '.join(calls)} data.w[0] = trace; data.w[3] = fuel; }}\n"
    return source, [writer.random.getrandbits(32) for _ in range(WORDS)]


class _Writer:
    def __init__(self, random):
        self.random = random
        self.functions = 0

    def value(self, depth=2):
        pick = self.random.choice
        if depth == 0:
            return pick([*_NAMES, f"{self.random.randrange(9)}u"])
        x, y = self.value(depth - 1), self.value(depth - 1)
        return pick(
            [
                x,
                f"({x} {pick('+-^*')} {y})",
                f"({x} {pick('+-^*')} {y})",
                f"note({x})",
                f"bump({pick('abc')})",
                f"{pick('abc')}++",
                f"p.a[{x} & 1u]",
                f"({self.condition(depth - 1)} ? {x} : {y})",
            ]
        )

    def condition(self, depth=2):
        test = f"({self.value(min(depth, 1))} % {self.random.randrange(2, 5)}u == 0u)"
        if depth == 0 or self.random.random() < 0.6:
            return test
        return f"({test} {self.random.choice(['&&', '||', '&& !'])} {self.condition(depth - 1)})"

    def block(self, depth, exits):
        return "\n".join(self.statement(depth, exits) for _ in range(self.random.randint(1, 3)))

    def statement(self, depth, exits):
        kinds = [self.assignment] * 3 + [self.exit]
        kinds += [self.choice, self.choice, self.loop, self.loop, self.switch] if depth else []
        return self.random.choice(kinds)(depth - 1, exits)

    def assignment(self, depth, exits):
        forms = [
            f"{self.random.choice(_NAMES)} = {self.value()};",
            f"note({self.value()});",
            "{ uint t = a; a = b; b = c; c = t; }",
            "p.v = p.v.zxy + uvec3(a, p.v.xx);",
            f"p.v[a % 3u] = {self.value(0)};",
            "{ Pair q = p; p.a[0] = q.v.y; p.v.y = q.a[0]; }",
        ]
        if self.functions and self.random.random() < 0.2:
            forms.append(f"c = f{self.random.randrange(self.functions)}(a, c);")
        return self.random.choice(forms)

    def exit(self, depth, exits):
        word = self.random.choice([*exits.split() * 3, f"return {self.value(1)}"])
        return f"if {self.condition()} {{ {self.assignment(0, '')} {word}; }}"

    def choice(self, depth, exits):
        text = f"if {self.condition()} {{ {self.block(depth, exits)} }}"
        return text + self.random.choice(["", f" else {{ {self.block(depth, exits)} }}"])

    def loop(self, depth, exits):
        body, test = self.block(depth, "break continue"), "(fuel > 0u && fuel-- % 5u != 0u)"
        return self.random.choice(
            [
                f"for (uint i = 0u; i < 3u; i++) {{ a += i; {body} }}",
                f"for (; {test}; b += {self.value()}) {{ {body} }}",
                f"do {{ {body} }} while ({test} && {self.condition()});",
                f"while (true) {{ if (!{test}) break; {body} }}",
                f"do {{ {body} }} while (false);",
            ]
        )

    def switch(self, depth, exits):
        labels = [f"case {n}u:" for n in self.random.sample(range(6), self.random.randint(1, 5))]
        labels.insert(self.random.randint(0, len(labels)), self.random.choice(["default:", ""]))
        ends = ["", "", "break;", "break;", *(f"{word};" for word in exits.split())]
        cases = [
            f"{label} {{ {self.block(depth, exits + ' break')} {self.random.choice(ends)} }}"
            for label in labels
            if label
        ]
        return f"switch ({self.value(1)} % 6u) {{ {' '.join(cases)} }}"
