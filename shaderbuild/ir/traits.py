"""One bit for each thing that an expression can contain.

`Expr.traits` is the union over the whole tree. It is exact, because expressions never change. A
transform states the traits that it cares about, and no other tree is entered.
"""

from typing import Final

# Kinds of node.
LOAD: Final = 1 << 0
CALL: Final = 1 << 1
BUILTIN: Final = 1 << 2
INTRINSIC: Final = 1 << 3
INDEX: Final = 1 << 4
FIELD: Final = 1 << 5
SWIZZLE: Final = 1 << 6
CONSTRUCT: Final = 1 << 7
CONVERT: Final = 1 << 8
BITCAST: Final = 1 << 9
UNARY: Final = 1 << 10
BINARY: Final = 1 << 11
CONSTANT: Final = 1 << 12
ZERO: Final = 1 << 13

# Symbols. LOCAL and GLOBAL are variables. POINTER_SYMBOL is a let or a parameter that holds a
# pointer, and HANDLE_SYMBOL one that holds a texture or a sampler.
LET: Final = 1 << 14
PARAMETER: Final = 1 << 15
LOCAL: Final = 1 << 16
GLOBAL: Final = 1 << 17
OVERRIDE: Final = 1 << 18
POINTER_SYMBOL: Final = 1 << 19
HANDLE_SYMBOL: Final = 1 << 20

# Particular operations.
DYNAMIC_INDEX: Final = 1 << 21  # the index is no constant, or the array has no fixed length
SIGNED_ARITHMETIC: Final = 1 << 22  # + - * and negation of signed integers
INT_DIVIDE: Final = 1 << 23  # / and %
SHIFT: Final = 1 << 24
FLOAT_REMAINDER: Final = 1 << 25
SHORT_CIRCUIT: Final = 1 << 26
TEXTURE: Final = 1 << 27
ATOMIC: Final = 1 << 28
SUBGROUP: Final = 1 << 29
DERIVATIVE: Final = 1 << 30  # implicit ones too

# READS: the value may depend on memory that an effect can change. EFFECT: see `statements`.
READS: Final = 1 << 31
EFFECT: Final = 1 << 32

# Types: of a value, or the address space of a pointer.
AGGREGATE: Final = 1 << 33  # an array or a struct
MATRIX: Final = 1 << 34
HANDLE: Final = 1 << 35
FUNCTION: Final = 1 << 36
PRIVATE: Final = 1 << 37
WORKGROUP: Final = 1 << 38
UNIFORM: Final = 1 << 39
STORAGE: Final = 1 << 40
IMMEDIATE: Final = 1 << 41
OTHER_SPACE: Final = 1 << 42

# Scalars, anywhere inside a type.
F16: Final = 1 << 43
F64: Final = 1 << 44
INT8: Final = 1 << 45
INT16: Final = 1 << 46
INT64: Final = 1 << 47
SCALARS: Final = F16 | F64 | INT8 | INT16 | INT64

# More operations.
FLOAT_TO_INT: Final = 1 << 48
CLAMP: Final = 1 << 49  # clamp and smoothstep
BITS: Final = 1 << 50  # the built-ins that count, reverse, extract and insert bits
PACKING: Final = 1 << 51  # the built-ins that pack or unpack a word, and the packed dot products
EXTENDED: Final = 1 << 52  # the built-ins that WGSL lacks

ALL: Final = (1 << 53) - 1
SYMBOLS: Final = LET | PARAMETER | LOCAL | GLOBAL | OVERRIDE
RUNTIME: Final = LET | PARAMETER | LOCAL | GLOBAL | CALL | INTRINSIC | EFFECT | DERIVATIVE
"""An expression with none of these can be evaluated once the overrides have values."""
