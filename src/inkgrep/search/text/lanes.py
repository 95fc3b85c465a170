"""Vectors of LANES bytes for numba kernels. LLVM maps each to a few registers of whatever SIMD unit the CPU has.

Loops this short are several times slower when left to the auto-vectoriser, which checks every one for aliasing and
keeps nothing in registers from one to the next. Arrays are C-contiguous, (row, lane), and are not bounds-checked.
"""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 128
CACHE_LINE = 64
"""In bytes."""
_VECTOR = ir.VectorType(ir.IntType(8), LANES)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _Lanes()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [arguments[1]])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    return _LANES(array, types.intp), lambda *call: call[1].load(_address(*call), align=1)


@intrinsic
def store(_: Any, array: Any, row: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)

    return types.void(array, types.intp, _LANES), generate


@intrinsic
def broadcast(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _LANES(types.uint8), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for an item of a flat array to be brought into the cache. The index may be out of bounds."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address, flag = builder.gep(data, [arguments[1]]), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *map(flag, (0, 3, 1))])  # For reading, into every level of the cache, as data.

    return types.void(array, types.intp), generate


def _binary(name: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR])
        return builder.call(builder.module.declare_intrinsic(f"llvm.{name}.v{LANES}i8", fnty=kind), arguments)

    return _LANES(_LANES, _LANES), generate


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    return _binary("umin")


@intrinsic
def add(_: Any, a: Any, b: Any) -> Any:
    """Sums saturate at 255."""
    return _binary("uadd.sat")
