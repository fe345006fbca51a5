"""Instructions that Numba has no word for: atomic memory access, calls by address, and the floating-point mode."""

from llvmlite import ir
from numba.core import cgutils

from playground.engine.compiler import MAX_ARGUMENTS
from playground.engine.pointers import Words
from playground.engine.vectors import INT, WORD, X86, Code, element, inlined, word

# mypy: disable-error-code="no-any-return"

_FLUSH_DENORMALS = 0x8040


@inlined
def words_at(address: int) -> Words:
    return Code.builder.inttoptr(address, WORD.as_pointer())


@inlined
def atomic_read(words: Words, index: int) -> int:
    return Code.builder.load_atomic(element(words, index), "acquire", 8)


@inlined
def atomic_write(words: Words, index: int, value: int) -> None:
    Code.builder.store_atomic(word(value), element(words, index), "release", 8)


@inlined
def atomic_add(words: Words, index: int, value: int) -> None:
    Code.builder.atomic_rmw("add", element(words, index), word(value), "acq_rel")


@inlined
def atomic_raise(words: Words, index: int, value: int) -> int:
    """Raise the word to at least `value`, and return what it was."""
    return Code.builder.atomic_rmw("max", element(words, index), word(value), "acq_rel")


@inlined
def call_function(address: int, *arguments: int) -> None:
    kind = ir.FunctionType(ir.VoidType(), [WORD] * len(arguments))
    Code.builder.call(Code.builder.inttoptr(address, kind.as_pointer()), [word(argument) for argument in arguments])


@inlined
def make_call(call: Words) -> None:
    """Run a stored `Call`. In C's convention, a function ignores arguments beyond its own."""
    # Atomic, or LLVM copies them as one vector, which the callee is slow to read where it straddles a cache line.
    address, *arguments = (Code.builder.load_atomic(element(call, i), "monotonic", 8) for i in range(1 + MAX_ARGUMENTS))
    result = Code.builder.ptrtoint(cgutils.alloca_once(Code.builder, WORD), WORD)
    call_function(address, result, 0, *arguments)


@inlined
def spin() -> None:
    """Tell the processor that this is a waiting loop."""
    if X86:
        Code.call("llvm.x86.sse2.pause", ir.VoidType())


def _mode_register(instruction: str, mode: int) -> int:
    slot = cgutils.alloca_once_value(Code.builder, Code.builder.trunc(word(mode), INT))
    if X86:
        Code.call(f"llvm.x86.sse.{instruction}", ir.VoidType(), slot)
    return word(Code.builder.load(slot))


@inlined
def flush_denormals() -> int:
    """Treat numbers under 1e-38 as zero, since many x86 processors crawl on them. Returns the mode to restore."""
    mode = _mode_register("stmxcsr", 0)
    restore_mode(Code.builder.or_(mode, WORD(_FLUSH_DENORMALS)))
    return mode


@inlined
def restore_mode(mode: int) -> None:
    _mode_register("ldmxcsr", mode)
