"""Random buffers of nested types, and compute shaders that copy their parts about.

Buffer 0 is written, and buffer 1 is uniform. Both start as `WORDS`, which as floats are all normal.
"""

from random import Random

WORDS = [0x3F800000 + 0x1003 * n for n in range(2048)]
_SHAPES = [(), (), (2,), (3,), (3,), (4,), *[(c, r) for c in (2, 3, 4) for r in (2, 3)], (4, 4)]


def random_layouts(seed, language):
    """The source, in "glsl" or "hlsl"."""
    writer = _Writer(Random(seed), language == "hlsl")
    random = writer.random
    for _ in range(2):
        writer.structs.append(writer.members(random.randint(1, 3), False))
    data, given = writer.members(4, True), writer.members(4, True)
    written = writer.places("data[0]" if writer.is_hlsl else "data", data)
    read = writer.places("given", given) + written
    lines = []
    for index, (place, type) in enumerate(random.sample(read, min(len(read), 12))):
        targets = [each for each, own in written if own == type]
        lines.append(f"{writer.declared(type, f't{index}')} = {place};")
        leaves = [e for e, own in writer.parts(f"t{index}", type) if own == ("float", ())]
        total = "data[0].total" if writer.is_hlsl else "data.total"
        lines.append(f"{total}[{index}] = {random.choice(leaves)};")
        lines += [f"{random.choice(targets)} = t{index};"] if targets else []
    text = "".join(f"struct S{n} {{ {writer.body(s)} }};\n" for n, s in enumerate(writer.structs))
    own, uniform = f"uint zero; {writer.body(data)} float total[12];", writer.body(given)
    code = "\n".join(lines)
    if writer.is_hlsl:
        return f"""{text}struct Data {{ {own} }}; struct Given {{ {uniform} }};
            [[vk::binding(0)]] RWStructuredBuffer<Data> data;
            [[vk::binding(1)]] ConstantBuffer<Given> given;
            [numthreads(1, 1, 1)] void main() {{ uint zero = data[0].zero & 1;\n{code} }}"""
    rules = [random.choice(["std140", "std430", "scalar"]) for _ in range(2)]
    return f"""#extension GL_EXT_scalar_block_layout : require\n{text}
        layout(binding = 0, {rules[0]}) buffer Data {{ {own} }} data;
        layout(binding = 1, {rules[1]}) uniform Given {{ {uniform} }} given;
        void main() {{ uint zero = data.zero & 1u;\n{code} }}"""


class _Writer:
    """A type is ("float", shape), ("struct", index) or ("array", (element, count))."""

    def __init__(self, random, is_hlsl):
        self.random, self.is_hlsl, self.structs = random, is_hlsl, []

    def members(self, count, is_block):
        orders = ["", "row_major "] if self.is_hlsl else ["", "layout(row_major) " * is_block]
        return [(self.type(), self.random.choice(orders)) for _ in range(count)]

    def type(self):
        type = ("float", self.random.choice(_SHAPES))
        if self.structs and self.random.random() < 0.3:
            type = ("struct", self.random.randrange(len(self.structs)))
        while self.random.random() < 0.3 and self.size(type) < 20:
            if self.is_hlsl and type[0] == "array":
                break  # DXC gives no stride to the matrices in an array of arrays.
            type = ("array", (type, self.random.choice([1, 2, 3, 5][: 4 - (self.size(type) > 4)])))
        return type

    def size(self, type):
        return len(self.parts("", type))

    def declared(self, type, name, order=""):
        kind, detail = type
        if kind == "array":
            return self.declared(detail[0], f"{name}[{detail[1]}]", order)
        if kind == "struct":
            return f"{'' if self.is_hlsl else order}S{detail} {name}"
        word = "float" if self.is_hlsl else ["float", "vec", "mat"][len(detail)]
        return f"{order * (len(detail) == 2)}{word}{'x'.join(map(str, detail))} {name}"

    def body(self, members):
        return " ".join(f"{self.declared(t, f'm{n}', o)};" for n, (t, o) in enumerate(members))

    def places(self, whole, members):
        return [p for n, (type, _) in enumerate(members) for p in self.parts(f"{whole}.m{n}", type)]

    def parts(self, place, type):
        """The place and all inside it, each with its type."""
        kind, detail = type
        if kind == "struct":
            return [(place, type), *self.places(place, self.structs[detail])]
        found = [(place, type)]
        if detail:
            element, count = detail if kind == "array" else (("float", detail[1:]), detail[0])
            for index in range(count):
                found += self.parts(f"{place}[{index}{' + zero' * (len(place) % 2)}]", element)
        return found
