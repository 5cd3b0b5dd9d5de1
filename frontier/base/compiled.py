"""The one way in which frontier compiles a function.

Left alone, Numba optimises each kernel, makes its machine code and wraps it for Python, and then
does it all again inside every kernel that calls it. Here a kernel that another calls is only
translated, and the rest is done once, for the kernel that Python calls.
"""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar, cast

import numba
from llvmlite import binding as llvm
from numba.core import codegen, compiler, registry, typed_passes, types, untyped_passes
from numba.core.typing.templates import AbstractTemplate
from numba.extending import lower_builtin

from frontier.base.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without reference counts (`_nrt`), which would cost
# more than a small stage game. They never see NaN or infinity.
_OPTIONS: dict[str, Any] = {
    "nopython": True,
    "nogil": True,
    "fastmath": True,
    "error_model": "numpy",
    "_nrt": False,
    "forceinline": True,
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile a function on its first call. Other kernels pass it all its arguments, in order."""
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return function
    return cast(Function, _Kernel(function))


class _Kernel(registry.CPUDispatcher):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, targetoptions=dict(_OPTIONS), pipeline_class=_Compiler)
        self._translations: dict[tuple[types.Type, ...], Any] = {}
        with suppress(RuntimeError):  # nowhere to write a cache: compile in each process
            self._cache = KernelCache(function, _OPTIONS)

    @cached_property
    def _numba_type_(self) -> Any:
        """What a calling kernel sees."""
        translate = self._translate

        class Call(AbstractTemplate):
            key = self.py_func

            def generic(self, arguments: tuple[types.Type, ...], keywords: dict) -> Any:
                return None if keywords else translate(arguments).signature

        @lower_builtin(self.py_func, types.VarArg(types.Any))
        def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            callee = translate(signature.args)
            context.add_linking_libs([callee.library])
            return context.call_internal(builder, callee.fndesc, signature, values)

        return types.Function(Call)

    def _translate(self, arguments: tuple[types.Type, ...]) -> Any:
        arguments = tuple(map(types.unliteral, arguments))
        if arguments not in self._translations:
            flags = self.targetdescr.options.parse_as_flags(compiler.Flags(), _OPTIONS)
            flags.no_compile = flags.no_cpython_wrapper = True
            pipeline = _Compiler(self.typingctx, self.targetctx, None, arguments, None, flags, {})
            self._translations[arguments] = pipeline.compile_extra(self.py_func)
        return self._translations[arguments]


class _Compiler(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        """Without the passes for closures and array expressions, which no kernel has."""
        needless = (untyped_passes.InlineClosureLikes, typed_passes.NopythonRewrites)
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [step for step in pipeline.passes if step[0] not in needless]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        state = self.state
        state.flags = _Flags(state.flags)
        library = _Translation if state.flags.no_compile else _Library
        state.library = library(state.targetctx.codegen(), function.__qualname__)
        state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # the compiler makes millions of objects, and keeps most
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class _Flags(compiler.Flags):
    """Type inference looks these up at every step, and Numba's own comparison is slow."""

    def __hash__(self) -> int:
        return 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Flags) and self._values == other._values


class _Library(codegen.JITCodeLibrary):
    """Code that is optimised once, as a whole."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        # The loops are short, so unrolling would slow them down, as well as the compiler.
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization = True
        tuning.loop_unrolling = tuning.loop_interleaving = tuning.slp_vectorization = False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _Translation(_Library):
    """Code that is only ever linked into its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
