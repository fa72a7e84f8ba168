"""A numba type that holds one number for each tank of a batch.

Code written for one fish then advances a whole batch with the processor's vector instructions. Lanes never mix, so a
tank's result does not depend on its place in a batch or on its neighbours there.
"""

import math
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.imputils import lower_builtin, lower_cast, lower_getattr_generic, lower_setattr_generic
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global, signature
from numba.extending import models, register_jitable, register_model

WIDTH = 32
CACHE_LINE = 64  # bytes

# One value per tank in compiled code; a NumPy array or a number when Python calls the same function.
Lanes = Any

inlined = register_jitable(forceinline=True, error_model="numpy", _nrt=False)
intrinsic: Any = extending.intrinsic  # its stubs keep the typing context among the arguments, which no caller gives


class LanesType(types.Type):
    """The numba type of a vector of `WIDTH` floats, words or booleans."""

    def __init__(self, scalar: Any, element: ir.Type) -> None:
        self.scalar, self.vector = scalar, ir.VectorType(element, WIDTH)
        super().__init__(f"lanes({scalar})")

    def accepts(self, other: types.Type) -> bool:
        """Say whether `other` is this type, or a single value that can fill every lane."""
        kinds = {types.float32: types.Number, types.uint32: types.Integer, types.boolean: types.Boolean}
        return other == self or isinstance(other, kinds[self.scalar])

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        """Give a variable this type if one branch assigns it lanes and another a single value."""
        return self if self.accepts(other) else None

    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        """Let numba pass a single value where lanes are expected."""
        return Conversion.safe if self.accepts(other) else None


FLOATS = LanesType(types.float32, ir.FloatType())
WORDS = LanesType(types.uint32, ir.IntType(32))
MASK = LanesType(types.boolean, ir.IntType(1))

register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


@lower_cast(types.Number, LanesType)
@lower_cast(types.Boolean, LanesType)
def _fill(context: Any, builder: Any, source: types.Type, target: LanesType, value: Any) -> Any:
    first = builder.insert_element(target.vector(None), context.cast(builder, value, source, target.scalar), _ZERO)
    return builder.shuffle_vector(first, first, WORDS.vector(None))


_ZERO = ir.IntType(32)(0)


def define(function: Callable[..., Any], arguments: tuple[LanesType, ...], result: types.Type, emit: Any) -> None:
    """Give `function` a meaning for lanes: `emit(builder, *values)` writes its instructions."""

    class _Template(AbstractTemplate):
        def generic(self, given: tuple[types.Type, ...], keywords: Any) -> Any:
            fits = len(given) == len(arguments) and all(map(LanesType.accepts, arguments, given))
            return signature(result, *arguments) if fits and any(isinstance(g, LanesType) for g in given) else None

    infer_global(function, types.Function(type("Lanes", (_Template,), {"key": function})))
    lower_builtin(function, *arguments)(lambda context, builder, _, values: emit(builder, *values))


def llvm(name: str) -> Callable[..., Any]:
    """Make an emitter for one of LLVM's own functions of float lanes."""

    def emit(builder: Any, *values: Any) -> Any:
        kind = ir.FunctionType(FLOATS.vector, [FLOATS.vector] * len(values))
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32"), values)

    return emit


def any_lane(builder: Any, mask: Any) -> Any:
    """Emit the test of whether a mask holds in any lane."""
    bits = ir.IntType(WIDTH)
    return builder.icmp_unsigned("!=", builder.bitcast(mask, bits), bits(0))


def _binary(name: str, kind: LanesType, instruction: str, **options: Any) -> None:
    for function in (getattr(operator, name), getattr(operator, "i" + name.rstrip("_"))):
        define(function, (kind, kind), kind, lambda builder, a, b: getattr(builder, instruction)(a, b, **options))


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _binary(_name, FLOATS, _instruction, flags=["contract"])
for _name, _instruction in {"add": "add", "lshift": "shl", "rshift": "lshr"}.items():
    _binary(_name, WORDS, _instruction)
for _name in ("and_", "or_", "xor"):
    _binary(_name, WORDS, _name)
    _binary(_name, MASK, _name)
for _function, _symbol in {operator.lt: "<", operator.le: "<=", operator.gt: ">", operator.ge: ">="}.items():
    define(_function, (FLOATS, FLOATS), MASK, lambda builder, a, b, symbol=_symbol: builder.fcmp_ordered(symbol, a, b))
define(operator.invert, (MASK,), MASK, lambda builder, a: builder.not_(a))
define(operator.neg, (FLOATS,), FLOATS, lambda builder, a: builder.fneg(a))
define(abs, (FLOATS,), FLOATS, llvm("fabs"))


def _address(context: Any, builder: Any, kind: types.Array, array: Any, index_kind: Any, index: Any) -> Any:
    """Emit the address at which `array[index]` starts. `index` is an integer or a tuple of them."""
    many = isinstance(index_kind, types.BaseTuple)
    pairs = zip(cgutils.unpack_tuple(builder, index), index_kind, strict=True) if many else [(index, index_kind)]
    indices = [context.cast(builder, value, source, types.intp) for value, source in pairs]
    indices += [context.get_constant(types.intp, 0)] * (kind.ndim - len(indices))
    return cgutils.get_item_pointer(context, builder, kind, context.make_array(kind)(context, builder, array), indices)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """Read `array[index]` as lanes, from a contiguous float32 or uint32 array whose last axis is the tanks."""
    kind = {types.float32: FLOATS, types.uint32: WORDS}[array.dtype]

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], index, values[1])
        return builder.load(builder.bitcast(address, kind.vector.as_pointer()), align=4)

    return kind(array, index), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Set `array[index] = value`, for a contiguous float32 array whose last axis is the tanks."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], index, values[1])
        builder.store(values[2], builder.bitcast(address, FLOATS.vector.as_pointer()), align=4)

    return types.void(array, index, FLOATS), emit


@intrinsic
def align_stack(typing: Any) -> Any:
    """Start the calling function's stack on a cache line, where LLVM parks the vectors that fit no register."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        slot = cgutils.alloca_once(builder, ir.IntType(8))
        slot.align = CACHE_LINE
        builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r", [slot], side_effect=True)  # keeps the slot

    return types.void(), emit


def aligned_zeros(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Allocate zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * dtype.itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


@cache
def _record_dtype(names: tuple[str, ...]) -> np.dtype:
    return np.dtype([(name, np.float32, WIDTH) for name in names])


def records(count: int, names: tuple[str, ...]) -> np.ndarray:
    """Allocate an array of `count` records whose named fields each hold one float per tank."""
    return aligned_zeros((count,), _record_dtype(names))


class RecordType(types.Type):
    """The numba type of one of `records`, whose fields read and write as lanes."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names
        super().__init__(f"lanes({','.join(names)})")

    @property
    def mangling_args(self) -> tuple[str, tuple[int]]:
        """Keep the names of compiled functions short, by leaving out the fields' names."""
        return "record", (len(self.names),)


_POINTER = FLOATS.vector.as_pointer()
register_model(RecordType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _POINTER))


@intrinsic
def record(typing: Any, array: Any, index: Any) -> Any:
    """Return `array[index]`, one of `records`, so that its fields read and write as lanes."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.bitcast(_address(context, builder, array, values[0], index, values[1]), _POINTER)

    return RecordType(tuple(name for name, _ in array.dtype.members))(array, index), emit


@infer_getattr
class _Fields(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, kind: RecordType, name: str) -> LanesType | None:  # type: ignore[override]
        """Type each field of a record as float lanes."""
        return FLOATS if name in kind.names else None


def _field(builder: Any, kind: RecordType, pointer: Any, name: str) -> Any:
    return builder.gep(pointer, [ir.IntType(32)(kind.names.index(name))])


@lower_getattr_generic(RecordType)
def _get(context: Any, builder: Any, kind: RecordType, pointer: Any, name: str) -> Any:
    return builder.load(_field(builder, kind, pointer, name), align=4)


@lower_setattr_generic(RecordType)
def _set(context: Any, builder: Any, types_: Any, values: Any, name: str) -> None:
    value = context.cast(builder, values[1], types_.args[1], FLOATS)
    builder.store(value, _field(builder, types_.args[0], values[0], name), align=4)
