"""Bind a notebook function to a snapshot of the notebook's global variables."""

import functools
import types
from collections.abc import Callable
from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class CachedFunction(Protocol):
    """The documented interface of a function decorated with ``functools.lru_cache``."""

    __wrapped__: Callable[..., Any]

    def cache_clear(self) -> None: ...

    def cache_parameters(self) -> dict[str, Any]: ...


def freeze_globals(function: Callable[..., Any]) -> Callable[..., Any]:
    """Rebind ``function``, and every function in its global namespace, to a copy of that namespace."""
    namespace = getattr(function, "__globals__", None)
    if namespace is None:
        return function
    snapshot = dict(namespace)

    def rebind_function(value: Any) -> Any:
        if isinstance(value, CachedFunction):
            wrapped = rebind_function(value.__wrapped__)
            if wrapped is value.__wrapped__:
                return value
            return functools.lru_cache(**value.cache_parameters())(wrapped)
        if not isinstance(value, types.FunctionType) or value.__globals__ is not namespace:
            return value
        return types.FunctionType(
            value.__code__,
            snapshot,
            name=value.__name__,
            argdefs=value.__defaults__,
            closure=value.__closure__,
            kwdefaults=value.__kwdefaults__,
        )

    snapshot.update({name: rebind_function(value) for name, value in snapshot.items()})
    return rebind_function(function)
