"""What the kernels add to Numba. Importing this module imports Numba."""

import pkgutil
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir as llvm
from numba import njit, types
from numba.core import codegen, compiler, compiler_machinery, ir, typed_passes
from numba.extending import intrinsic, overload, register_jitable

from specgraph._runtime.digest import compute_digest
from specgraph._runtime.inlining import INLINE_FUNCTIONS
from specgraph._runtime.numba_cache import KernelCache
from specgraph._runtime.prefetching import prefetch
from specgraph._runtime.progress import announce_compilation

# This file determines the machine code of every kernel.
_SOURCE = pkgutil.get_data(__name__, "numba_extensions.py") or b""


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(compiler_machinery.FunctionPass):  # type: ignore[misc]
    """Declare every array index unsigned, so that none is tested for being negative.

    Those tests take a fifth of a kernel's time, and Numba has no option to drop them.
    """

    _name = "specgraph_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for call, signature in list(state.calltypes.items()):
            is_indexing = isinstance(call, ir.SetItem) or (
                isinstance(call, ir.Expr) and call.op == "getitem"
            )
            if is_indexing and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[call]  # The map refuses to overwrite.
                state.calltypes[call] = signature.replace(
                    args=(array, _make_unsigned(index), *value)
                )
        return True


def _make_unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.Tuple([_make_unsigned(each) for each in index])
    return types.uintp if isinstance(index, types.Integer) else index


class Compiler(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's usual passes, and the one above."""

    def define_pipelines(self) -> list[Any]:
        """Return the only pipeline."""
        # Otherwise each vectorized loop first tests whether its arrays overlap.
        self.state.flags.noalias = True
        passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignedIndices, typed_passes.NopythonRewrites)
        passes.finalize()
        return [passes]


class _InlineLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """LLVM code that is only linked into kernels, and optimized as part of them."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _InlineCompiler(Compiler):
    """Generate no machine code for an inline function, since none would be called.

    Numba would optimize and assemble each one, and again within each of its callers.
    That takes most of the time of a compilation.
    """

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        """Return the result of compiling `function`."""
        state, context = self.state, self.state.targetctx
        state.flags.no_compile = state.flags.no_cfunc_wrapper = True
        state.library = _InlineLibrary(context.codegen(), function.__qualname__)
        result = super().compile_extra(function)
        # Callers find the code by its entry point, which can be any distinct builtin.
        result = result._replace(entry_point=object().__sizeof__)
        context.insert_user_function(
            result.entry_point, result.fndesc, [result.library]
        )
        return result


_OPTIONS = frozendict(nogil=True, error_model="numpy", _nrt=False)


def _emit_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    array_type, index_type = signature.args
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], index_type, types.intp)
    offset = builder.mul(index, builder.extract_value(array.strides, 0))
    pointer, int32 = llvm.PointerType(), llvm.IntType(32)
    data = builder.bitcast(array.data, pointer)
    address = builder.gep(data, [offset], source_etype=llvm.IntType(8))
    function_type = llvm.FunctionType(llvm.VoidType(), [pointer, int32, int32, int32])
    hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], function_type)
    # For reading, into every level of the cache, as data.
    builder.call(hint, [address, int32(0), int32(3), int32(1)])


_hint = intrinsic(lambda _, array, index: (types.void(array, index), _emit_prefetch))
overload(prefetch, jit_options={"forceinline": True, "_nrt": False})(
    lambda array, index: lambda array, index: _hint(array, index)
)


def create_dispatcher[**P, R](
    function: Callable[P, R], fastmath: set[str] | bool
) -> Callable[P, R]:
    """Return the Numba function that compiles `function`, or loads it, when called."""
    for inline_function, is_registered in INLINE_FUNCTIONS.copy().items():
        if not is_registered:
            register_jitable(
                forceinline=True, pipeline_class=_InlineCompiler, **_OPTIONS
            )(inline_function)
            INLINE_FUNCTIONS[inline_function] = True
    flags = sorted(fastmath) if isinstance(fastmath, set) else fastmath
    # Numba names the cache files after the function.
    digest = compute_digest(function, _SOURCE + repr(flags).encode())
    function.__qualname__ += f"-{digest}"
    dispatcher = njit(function, fastmath=fastmath, pipeline_class=Compiler, **_OPTIONS)
    try:
        dispatcher._cache = KernelCache(function)
    except RuntimeError, OSError, ValueError:  # Numba has no usable cache directory.
        announce_compilation()
    return cast("Callable[P, R]", dispatcher)
