"""The vector plumbing: all that lets a kernel treat one processor register full of floats as one number.

A function marked `@inlined` is run by Python while the kernel that calls it is being compiled. Its arithmetic on
`Vector`s writes LLVM instructions into that kernel, and its Python loops and calls leave no trace.
"""

import operator
import platform
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

from playground.engine.pointers import Bytes, Floats, Offsets, Pointer

FEATURES = codegen.get_host_cpu_features() if numba.config.CPU_FEATURES is None else numba.config.CPU_FEATURES
X86 = platform.machine().lower() in ("x86_64", "amd64")
LANES = 16 if "+avx512f" in FEATURES.split(",") else 8 if "+avx" in FEATURES else 4
REGISTERS = 16 if X86 and LANES < 16 else 32
SPANS = sorted({2, 4, LANES // 2, LANES})  # kernels for very small layers use only this many lanes
BITS = 64  # numbers that `nonzero_bits` tests at once

FLOAT, INT, WORD = ir.FloatType(), ir.IntType(32), ir.IntType(64)
FLOATS, INTS, FLAGS = (ir.VectorType(kind, LANES) for kind in (FLOAT, INT, ir.IntType(1)))


def span_for(count: int) -> int:
    return next((span for span in SPANS if span >= count), LANES)


class Code:
    """Where instructions are being written. Numba compiles one function at a time, so one place is enough."""

    builder: Any = None

    @classmethod
    def call(cls, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        return cls.builder.call(cgutils.get_or_insert_function(cls.builder.module, kind, name), arguments)


class Mask:
    """A yes or no for each lane."""

    def __init__(self, code: Any) -> None:
        self.code = code


def _arithmetic(instruction: str, swapped: bool = False) -> Callable[[Vector, Vector | float], Vector]:
    def apply(self: Vector, other: Vector | float) -> Vector:
        operands = [self.code, spread(other).code][:: -1 if swapped else 1]
        return Vector(getattr(Code.builder, instruction)(*operands, flags=["contract"]))

    return apply


class Vector:
    """`LANES` floats."""

    def __init__(self, code: Any) -> None:
        self.code = code

    __add__, __radd__ = _arithmetic("fadd"), _arithmetic("fadd", swapped=True)
    __sub__, __rsub__ = _arithmetic("fsub"), _arithmetic("fsub", swapped=True)
    __mul__, __rmul__ = _arithmetic("fmul"), _arithmetic("fmul", swapped=True)
    __truediv__, __rtruediv__ = _arithmetic("fdiv"), _arithmetic("fdiv", swapped=True)

    def __neg__(self) -> Vector:
        return Vector(Code.builder.fneg(self.code))

    def __abs__(self) -> Vector:
        return Vector(Code.call(f"llvm.fabs.v{LANES}f32", FLOATS, self.code))

    def __gt__(self, other: Vector | float) -> Mask:
        return Mask(Code.builder.fcmp_ordered(">", self.code, spread(other).code))

    def __lt__(self, other: Vector | float) -> Mask:
        return spread(other) > self


Strip = tuple[Vector, ...]  # neighbouring vectors of one row
Tile = tuple[Strip, ...]


# ---- Teaching Numba about vectors


class _RegisterType(types.Type):  # type: ignore[misc]
    pass


_VECTOR, _MASK = _RegisterType("Vector"), _RegisterType("Mask")
register_model(_RegisterType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, FLOATS if kind == _VECTOR else FLAGS)
)


def _from_numba(kind: Any, code: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        parts = [_from_numba(part, Code.builder.extract_value(code, i)) for i, part in enumerate(kind)]
        return kind.instance_class(*parts) if isinstance(kind, types.BaseNamedTuple) else tuple(parts)
    if isinstance(kind, types.IntegerLiteral):
        return kind.literal_value
    return {_VECTOR: Vector, _MASK: Mask}.get(kind, lambda same: same)(code)


def _to_numba(value: Any) -> tuple[Any, Any]:
    if value is None:
        return types.none, cgutils.get_null_value(cgutils.voidptr_t)
    if isinstance(value, tuple):
        kinds, codes = zip(*map(_to_numba, value), strict=True)
        return types.UniTuple(kinds[0], len(kinds)), cgutils.pack_array(Code.builder, codes)
    if isinstance(value, Vector | Mask):
        return _VECTOR if isinstance(value, Vector) else _MASK, value.code
    if isinstance(value.type, ir.PointerType):
        return types.CPointer(_to_numba(value.type.pointee(None))[0]), value
    return types.float32 if value.type == FLOAT else types.Integer(f"int{value.type.width}"), value


def _teach(name: Callable[..., Any], meaning: Callable[..., Any], *patterns: Sequence[Any]) -> None:
    def emit(builder: Any, kinds: Sequence[Any], codes: Sequence[Any]) -> tuple[Any, Any]:
        Code.builder = builder
        return _to_numba(meaning(*map(_from_numba, kinds, codes, strict=True)))

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = name
        prefer_literal = True

        def generic(self, kinds: Sequence[Any], _keywords: Any) -> Any:
            if patterns and not any(all(map(isinstance, kinds, pattern, strict=False)) for pattern in patterns):
                return None
            # The result's type is found by a trial run that writes into a function of no use.
            value_type = numba.core.datamodel.default_manager.lookup
            shape = ir.FunctionType(ir.VoidType(), [value_type(kind).get_value_type() for kind in kinds])
            trial = ir.Function(ir.Module(), shape, "trial")
            return emit(ir.IRBuilder(trial.append_basic_block()), kinds, trial.args)[0](*kinds)

    infer_global(name, types.Function(Typing))
    for pattern in patterns or [[types.VarArg(types.Any)]]:
        lower_builtin(name, *pattern)(lambda _context, builder, call, codes: emit(builder, call.args, codes)[1])


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    _teach(function, function)
    return function


def _operate(symbol: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: symbol(*map(spread, operands))


_OPERANDS = [(_RegisterType, _RegisterType), (_RegisterType, types.Number), (types.Number, _RegisterType)]
for _symbol in ("add", "sub", "mul", "truediv", "iadd", "isub", "imul", "gt", "lt"):
    _function = getattr(operator, _symbol)
    _teach(_function, _operate(_function), *_OPERANDS)


def word(number: Any) -> Any:
    """Any whole number as a 64-bit one."""
    if isinstance(number, int):
        return WORD(number)
    return number if number.type == WORD else Code.builder.sext(number, WORD)


def element(pointer: Pointer[Any], index: int) -> Any:
    return Code.builder.gep(pointer, [word(index)])


_teach(operator.add, element, (types.CPointer, types.Integer))


# ---- One vector


def _shuffle(first: Any, second: Any, lanes: Sequence[int]) -> Any:
    return Code.builder.shuffle_vector(first, second, INTS(list(lanes)))


def _everywhere(scalar: Any) -> Any:
    blank = ir.VectorType(scalar.type, LANES)(None)
    return _shuffle(Code.builder.insert_element(blank, scalar, INT(0)), blank, [0] * LANES)


@inlined
def spread(number: Any) -> Vector:
    """The same number in every lane."""
    if isinstance(number, Vector):
        return number
    if isinstance(number, int | float):
        return Vector(FLOATS([float(number)] * LANES))
    convert = Code.builder.sitofp if isinstance(number.type, ir.IntType) else Code.builder.fptrunc
    return Vector(_everywhere(convert(number, FLOAT)))


@inlined
def lane_numbers() -> Vector:
    return Vector(FLOATS([float(lane) for lane in range(LANES)]))


@inlined
def first_lanes(count: int) -> Mask:
    return Mask(Code.builder.icmp_signed("<", INTS(list(range(LANES))), _everywhere(_narrow(count))))


def _narrow(number: int) -> Any:
    return Code.builder.trunc(word(number), INT)


@inlined
def where(mask: Mask, yes: Vector | float, no: Vector | float) -> Vector:
    return Vector(Code.builder.select(mask.code, spread(yes).code, spread(no).code))


@inlined
def equal(left: Vector, right: Vector | float) -> Mask:
    return Mask(Code.builder.fcmp_ordered("==", left.code, spread(right).code))


@inlined
def sqrt(x: Vector) -> Vector:
    return Vector(Code.call(f"llvm.sqrt.v{LANES}f32", FLOATS, x.code))


ROUNDER = 1.5 * 2**23  # adding this rounds a float to a whole number, which is then found in its lowest bits


def power_of_two(rounded: Vector) -> Vector:
    """2 ** n, from n + ROUNDER."""
    exponent = Code.builder.add(Code.builder.bitcast(rounded.code, INTS), INTS([127] * LANES))
    return Vector(Code.builder.bitcast(Code.builder.shl(exponent, INTS([23] * LANES)), FLOATS))


def across(x: Vector, combine: Callable[[Vector, Vector], Vector], lanes: int) -> Vector:
    """Combine the first lanes, a power of two of them, leaving the result in each."""
    for bit in reversed(range(lanes.bit_length() - 1)):
        x = combine(x, Vector(_shuffle(x.code, x.code, [lane ^ (1 << bit) for lane in range(LANES)])))
    return x


@inlined
def first_lane(x: Vector) -> float:
    return Code.builder.extract_element(x.code, INT(0))  # type: ignore[no-any-return]


@inlined
def random_lanes(key: int) -> Vector:
    """Evenly spread numbers in [0, 1): a hash (MurmurHash3's last step) of key, key + 1 and so on."""
    builder = Code.builder
    bits = builder.add(_everywhere(_narrow(key)), INTS(list(range(LANES))))
    for factor, shift in [(0x9E3779B9, 16), (0x85EBCA6B, 13), (0xC2B2AE35, 16)]:
        bits = builder.mul(bits, INTS([factor] * LANES))
        bits = builder.xor(bits, builder.lshr(bits, INTS([shift] * LANES)))
    return Vector(builder.sitofp(builder.lshr(bits, INTS([8] * LANES)), FLOATS)) * 2.0**-24


# ---- Memory


def _lanes_at(pointer: Any, index: int) -> Any:
    return Code.builder.bitcast(element(pointer, index), ir.VectorType(pointer.type.pointee, LANES).as_pointer())


def _as_floats(code: Any) -> Vector:
    return Vector(code if code.type == FLOATS else Code.builder.uitofp(code, FLOATS))


@inlined
def load(pointer: Floats | Bytes, index: int) -> Vector:
    return _as_floats(Code.builder.load(_lanes_at(pointer, index), align=1))


@inlined
def store(pointer: Floats, index: int, x: Vector) -> None:
    Code.builder.store(x.code, _lanes_at(pointer, index), align=1)


@inlined
def load_first(pointer: Floats | Bytes, index: int, count: int) -> Vector:
    """Reads no more than `count` numbers; the other lanes are zero."""
    address = _lanes_at(pointer, index)
    kind = address.type.pointee
    name = f"llvm.masked.load.v{LANES}{'f32' if kind == FLOATS else 'i8'}.p0"
    return _as_floats(Code.call(name, kind, address, INT(1), first_lanes(count).code, kind(None)))


@inlined
def store_first(pointer: Floats, index: int, count: int, x: Vector) -> None:
    name = f"llvm.masked.store.v{LANES}f32.p0"
    Code.call(name, ir.VoidType(), x.code, _lanes_at(pointer, index), INT(1), first_lanes(count).code)


@inlined
def gather(pointer: Bytes, indices: Vector) -> Vector:
    """pointer[index] for the whole number in each lane."""
    whole, found = Code.builder.fptosi(indices.code, INTS), ir.VectorType(ir.IntType(8), LANES)(None)
    for lane in map(INT, range(LANES)):
        byte = Code.builder.load(element(pointer, Code.builder.extract_element(whole, lane)))
        found = Code.builder.insert_element(found, byte, lane)
    return _as_floats(found)


@inlined
def prefetch(pointer: Floats | Bytes, index: int) -> None:
    address = Code.builder.bitcast(element(pointer, index), cgutils.voidptr_t)
    Code.call("llvm.prefetch.p0", ir.VoidType(), address, INT(0), INT(2), INT(1))


@inlined
def nonzero_bits(pointer: Floats, count: int) -> int:
    """Bit i says whether pointer[i] is other than zero, for i below both `count` and BITS. Reads BITS numbers."""
    builder, bits = Code.builder, WORD(0)
    for start in range(0, BITS, LANES):
        flags = builder.fcmp_unordered("!=", load(pointer, start).code, FLOATS(None))
        bits = builder.or_(
            bits, builder.shl(builder.zext(builder.bitcast(flags, ir.IntType(LANES)), WORD), WORD(start))
        )
    some = builder.sub(builder.shl(WORD(1), word(count)), WORD(1))
    wanted = builder.select(builder.icmp_signed("<", word(count), WORD(BITS)), some, WORD(-1))
    return builder.and_(bits, wanted)  # type: ignore[no-any-return]


@inlined
def lowest_bit(bits: int) -> int:
    return Code.builder.cttz(bits, ir.IntType(1)(1))  # type: ignore[no-any-return]


# ---- Several vectors, kept in registers


@inlined
def zero_strip(width: int) -> Strip:
    return (spread(0),) * width


@inlined
def load_strip(pointer: Floats, width: int) -> Strip:
    return tuple(load(pointer, i * LANES) for i in range(width))


@inlined
def store_strip(pointer: Floats, strip: Strip) -> None:
    for i, x in enumerate(strip):
        store(pointer, i * LANES, x)


@inlined
def add_scaled(total: Strip, factor: float, strip: Strip) -> Strip:
    """total + factor * strip"""
    factors = spread(factor)
    return tuple(old + factors * x for old, x in zip(total, strip, strict=True))


@inlined
def zero_tile(height: int, width: int) -> Tile:
    return (zero_strip(width),) * height


@inlined
def row_starts(pointer: Floats, offsets: Offsets, first: int, last: int | None, height: int) -> tuple[Floats, ...]:
    """Where rows `first` and on begin. Any that would lie past `last` repeat it."""
    rows = [Code.builder.add(word(first), WORD(i)) for i in range(height)]
    if last is not None:
        rows = [Code.call("llvm.smin.i64", WORD, row, word(last)) for row in rows]
    return tuple(element(pointer, Code.builder.load(element(offsets, row))) for row in rows)


@inlined
def add_outer(total: Tile, rows: tuple[Floats, ...], index: int, strip: Strip) -> Tile:
    """total[r] + rows[r][index] * strip, for each r"""
    factors = (Code.builder.load(element(row, index)) for row in rows)
    return tuple(add_scaled(old, factor, strip) for old, factor in zip(total, factors, strict=True))


@inlined
def add_products(total: Tile, lefts: tuple[Floats, ...], rights: tuple[Floats, ...], index: int) -> Tile:
    """total[r][c] + the vector at lefts[r] + index times the one at rights[c] + index, for each r and c"""
    xs, ws = ([load(row, index) for row in rows] for rows in (lefts, rights))
    return tuple(tuple(t + x * w for t, w in zip(old, ws, strict=True)) for old, x in zip(total, xs, strict=True))


@inlined
def lane_sums(strip: Strip) -> Vector:
    """Lane i holds the sum of the lanes of strip[i]."""
    vectors = list(strip)
    for _ in range(LANES.bit_length() - 1):  # each round adds neighbouring lanes, and packs two vectors into one
        pairs = [(x.code, y.code) for x, y in zip_longest(vectors[::2], vectors[1::2], fillvalue=spread(0))]
        evens, odds = range(0, 2 * LANES, 2), range(1, 2 * LANES, 2)
        vectors = [Vector(_shuffle(*pair, evens)) + Vector(_shuffle(*pair, odds)) for pair in pairs]
    return vectors[0]


@inlined
def roll(tile: Tile) -> Tile:
    """Bring the next row to the top: registers cannot be picked by a loop's counter."""
    return (*tile[1:], tile[0])


@inlined
def transpose_square(out: Floats, out_rows: Offsets, column: int, source: Floats, rows: Offsets, side: int) -> None:
    """out[out_rows[j] + column + i] = source[rows[column + i] + j], for i and j below `side`; other lanes get 0."""
    square = [load(start, 0).code for start in row_starts(source, rows, column, None, side)]
    square += [FLOATS(None)] * (LANES - side)
    half = LANES // 2
    zipped = [lane // 2 + lane % 2 * LANES for lane in range(LANES)]
    for _ in range(LANES.bit_length() - 1):
        pairs = zip(square[:half], square[half:], strict=True)
        square = [_shuffle(*pair, [lane + part for lane in zipped]) for pair in pairs for part in (0, half)]
    for start, code in zip(row_starts(out, out_rows, 0, None, side), square, strict=False):
        store(start, column, Vector(code))
