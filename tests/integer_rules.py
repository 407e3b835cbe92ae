"""What WGSL's integer operations give at run time, from the specification and nothing of ours.

`type` is a name such as "i32" or "u64". Each function works on one component.
"""

import math


def width(type):
    return int(type[1:])


def wrap(type, value):
    value %= 1 << width(type)
    return value - (1 << width(type)) if type[0] == "i" and value >> width(type) - 1 else value


def limits(type):
    return (
        (-(1 << width(type) - 1), (1 << width(type) - 1) - 1)
        if type[0] == "i"
        else (0, (1 << width(type)) - 1)
    )


def edges(type):
    """The values at which operations change their ways."""
    bits = width(type)
    half, top = 1 << bits // 2, 1 << bits - 1
    values = [0, 1, 2, 7, -1, -2, -7, bits - 1, bits, bits + 1, half, top - 1, top, top + 1]
    return [wrap(type, each) for each in [*values, 0x5A3C96E1F00D1234 >> 64 - bits]]


def _quotient(type, a, b):
    if b == 0 or (a == limits(type)[0] and b == -1):
        return a
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _remainder(type, a, b):
    return 0 if b in (0, -1) else a - _quotient(type, a, b) * b


def _digits(type, value):
    """The bits, lowest first."""
    return [value >> place & 1 for place in range(width(type))]


def _number(digits):
    return sum(digit << place for place, digit in enumerate(digits))


def _first_leading_bit(type, value):
    wanted = 0 if value < 0 else 1
    return max([i for i, bit in enumerate(_digits(type, value)) if bit == wanted], default=-1)


def _extract_bits(type, value, offset, count):
    field = _digits(type, value)[offset : offset + count]
    fill = field[-1] if field and type[0] == "i" else 0
    return _number(field + [fill] * width(type))


def _insert_bits(type, value, new, offset, count):
    digits = _digits(type, value)
    for place in range(offset, min(offset + count, width(type))):
        digits[place] = new >> place - offset & 1
    return _number(digits)


_OPERATIONS = {
    "+": lambda type, a, b: a + b,
    "-": lambda type, a, b: a - b,
    "*": lambda type, a, b: a * b,
    "/": _quotient,
    "%": _remainder,
    "&": lambda type, a, b: a & b,
    "|": lambda type, a, b: a | b,
    "^": lambda type, a, b: a ^ b,
    "<<": lambda type, a, b: a << b % width(type),
    ">>": lambda type, a, b: a >> b % width(type),
    "negate": lambda type, a: -a,
    "~": lambda type, a: ~a,
    "abs": lambda type, a: abs(a),
    "min": lambda type, a, b: min(a, b),
    "max": lambda type, a, b: max(a, b),
    "clamp": lambda type, a, low, high: min(max(a, low), high),
    "countOneBits": lambda type, a: sum(_digits(type, a)),
    "countLeadingZeros": lambda type, a: [*_digits(type, a)[::-1], 1].index(1),
    "countTrailingZeros": lambda type, a: [*_digits(type, a), 1].index(1),
    "firstLeadingBit": _first_leading_bit,
    "firstTrailingBit": lambda type, a: _digits(type, a).index(1) if a else -1,
    "reverseBits": lambda type, a: _number(_digits(type, a)[::-1]),
    "extractBits": _extract_bits,
    "insertBits": _insert_bits,
}


def operate(name, type, *operands):
    return wrap(type, _OPERATIONS[name](type, *operands))


def saturate(type, number, source="f32"):
    """A float as the nearest integer towards zero that both types hold."""
    precision, largest = {"f16": (11, 65504), "f32": (24, math.inf), "f64": (53, math.inf)}[source]
    lowest, highest = limits(type)
    lost = max(0, highest.bit_length() - precision)
    return int(min(max(number, lowest, -largest), highest >> lost << lost, largest))
