"""Random SPIR-V arithmetic, whose operands' signedness is unrelated to the opcodes'.

Nothing in it is undefined: divisors are positive and shift counts small.
"""

from random import Random

from spirv import kernel

RESULTS = 24
_ANY = "IAdd ISub IMul BitwiseAnd BitwiseOr BitwiseXor".split()
_SHIFTS = "ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic".split()
_TESTS = ["IEqual", "INotEqual"] + [
    sign + order + equal
    for sign in "SU"
    for order in ("LessThan", "GreaterThan")
    for equal in ("", "Equal")
]
_EDGES = [0, 1, 2**31, 2**31 - 1, 2**32 - 1, 2**32 - 7, 0x8000, 0x80, 0xFF80]


def random_instructions(seed, widths=(32,), constant=False):
    """The binary and its buffer's first words. With `constant`, each is an OpSpecConstantOp."""
    random = Random(seed)
    words = [random.choice([random.getrandbits(32), random.choice(_EDGES)]) for _ in range(6)]
    writer = _Writer(random, widths, constant)
    code, annotations = [], []
    for number, word in enumerate(words):
        if constant:
            annotations.append(f"OpDecorate %in{number} SpecId {number}")
        given = f"OpSpecConstant %uint {word}" if constant else f"OpLoad %uint %p{number}"
        writer.lines.append(f"%in{number} = {given}")
        writer.values.append((f"%in{number}", 32))
    for number in range(RESULTS):
        word = writer.resized(*writer.step(), 32)
        word = writer.emit("IAdd", "%uint", word, "%0u")
        code.append(f"%out{number} = OpAccessChain %pWord %data %0u {writer.number(32, number)}")
        code.append(f"OpStore %out{number} {word}")
    others = [width for width in widths if width != 32]
    types = [f"%{s}{w} = OpTypeInt {w} {int(s == 'i')}" for w in others for s in "iu"]
    declarations = types + list(writer.numbers.values()) + (writer.lines if constant else [])
    binary = kernel(
        "\n".join([*([] if constant else writer.lines), *code, "OpReturn"]),
        "\n".join(declarations),
        "\n".join(annotations),
        "\n".join(f"OpCapability Int{width}" for width in others),
    )
    return binary, words + [0] * RESULTS


class _Writer:
    def __init__(self, random, widths, constant):
        self.random, self.widths, self.constant = random, widths, constant
        self.lines, self.values, self.numbers = [], [], {}

    def type(self, width, sign=None):
        sign = sign or self.random.choice("iu")
        return f"%{sign}{width}" if width != 32 else "%int" if sign == "i" else "%uint"

    def number(self, width, value):
        name = f"%c{width}_{value}"
        self.numbers[name] = f"{name} = OpConstant {self.type(width, 'u')} {value}"
        return name

    def emit(self, opcode, type, *operands):
        name = f"%v{len(self.lines)}"
        head = f"OpSpecConstantOp {type} {opcode}" if self.constant else f"Op{opcode} {type}"
        self.lines.append(f"{name} = {head} {' '.join(operands)}")
        return name

    def resized(self, name, own, width):
        if own == width:
            return name
        if self.random.random() < 0.5:
            return self.emit("SConvert", self.type(width), name)
        return self.emit("UConvert", self.type(width, "u"), name)

    def operand(self, width):
        if self.random.random() < 0.15:
            return self.number(width, self.random.choice(_EDGES) % 2**width)
        return self.resized(*self.random.choice(self.values), width)

    def masked(self, width, mask, type=None):
        operands = self.operand(width), self.number(width, mask)
        return self.emit("BitwiseAnd", type or self.type(width), *operands)

    def step(self):
        width = self.random.choice(self.widths)
        kinds = [self.plain, self.plain, self.shift, self.divide, self.choose]
        kinds += [] if self.constant else [self.extended]
        kinds += [self.bits] if width == 32 and not self.constant else []
        self.values.append((self.random.choice(kinds)(width, self.type(width)), width))
        return self.values[-1]

    def plain(self, width, type):
        opcode = self.random.choice([*_ANY, "SNegate", "Not"])
        return self.emit(opcode, type, *[self.operand(width) for _ in range(1 + (opcode in _ANY))])

    def shift(self, width, type):
        count = self.masked(self.random.choice(self.widths), width - 1)
        return self.emit(self.random.choice(_SHIFTS), type, self.operand(width), count)

    def divide(self, width, type):
        opcode = self.random.choice(["SDiv", "SRem", "SMod", "UDiv", "UMod"])
        type = self.type(width, "u") if opcode[0] == "U" else type
        mask = 2 ** (width - (opcode == "SMod")) - 1
        divisor = self.emit("BitwiseOr", type, self.masked(width, 0x7F), self.number(width, 1))
        return self.emit(opcode, type, self.masked(width, mask, type), divisor)

    def choose(self, width, type):
        own = self.random.choice(self.widths)
        test = self.emit(self.random.choice(_TESTS), "%bool", self.operand(own), self.operand(own))
        sides = [self.masked(width, 2**width - 1, type) for _ in range(2)]
        return self.emit("Select", type, test, *sides)

    def extended(self, width, type):
        name = self.random.choice("SMin UMin SMax UMax SAbs SSign".split())
        operands = [self.operand(width) for _ in range(1 + (name[1] == "M"))]
        return self.emit("ExtInst", type, "%std", name, *operands)

    def bits(self, width, type):
        value = self.masked(width, 2**width - 1, type)
        field = [self.masked(width, 15), self.masked(width, 15)]
        opcode, *operands = self.random.choice(
            [
                ["BitCount", value],
                ["BitReverse", value],
                ["BitFieldSExtract", value, *field],
                ["BitFieldUExtract", value, *field],
                ["BitFieldInsert", value, self.masked(width, 0xFFFF, type), *field],
                *[["ExtInst", "%std", f"Find{end}sb", value] for end in ("IL", "SM", "UM")],
            ]
        )
        return self.emit(opcode, type, *operands)
