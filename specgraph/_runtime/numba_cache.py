"""A disk cache of machine code for which any failure is a cache miss."""

from contextlib import suppress
from typing import Any

from numba import types
from numba.core.caching import FunctionCache

from specgraph._runtime.progress import announce_compilation


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, which by itself raises on a damaged file or a full disk."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the cached compile result for the argument types, or None."""
        try:
            result = super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            result = None
            with suppress(OSError):
                self.flush()
        # Processes that save two signatures at once can write to the same data file.
        if result is not None and result.signature.args == tuple(signature):
            return result
        announce_compilation()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        """Save a compile result, if the cache is writable."""
        with suppress(Exception):  # Saving reads the index first.
            super().save_overload(signature, result)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba's type of a named tuple ignores the order of its field names.
        return super()._index_key(signature, codegen), _list_fields(signature)


def _list_fields(members: Any) -> tuple[Any, ...]:
    return tuple(
        (getattr(member, "fields", ()), _list_fields(member))
        for member in members
        if isinstance(member, types.BaseTuple)
    )
