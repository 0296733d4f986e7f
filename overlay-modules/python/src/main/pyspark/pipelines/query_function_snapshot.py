"""What a query function could see when it was decorated, kept for when it runs later."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import CellType, FunctionType, MethodType
from typing import Any

_EMPTY = object()


class Snapshot:
    """The working directory, and what a function's globals and closure cells refer to.

    The values are put back in place rather than given to a copy of the function, so that the
    helpers that it calls and the UDFs that it defines see them too.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        functions = _functions_behind(function)
        namespaces = {id(found.__globals__): found.__globals__ for found in functions}
        cells = {id(cell): cell for found in functions for cell in found.__closure__ or ()}
        self._directory = os.getcwd()
        self._namespaces = [(namespace, dict(namespace)) for namespace in namespaces.values()]
        self._cells = [(cell, _content(cell)) for cell in cells.values()]

    @contextmanager
    def restored(self) -> Iterator[None]:
        """Goes back to the snapshot, and afterwards returns to the present."""
        with ExitStack() as present:
            present.callback(os.chdir, os.getcwd())
            os.chdir(self._directory)
            for namespace, values in self._namespaces:
                present.callback(_assign, namespace, dict(namespace))
                _assign(namespace, values)
            for cell, content in self._cells:
                present.callback(_fill, cell, _content(cell))
                _fill(cell, content)
            yield


def _functions_behind(start: object) -> list[FunctionType]:
    """The function, those that it wraps or closes over, and the closures of their modules."""
    functions = []
    seen = set()
    modules = set()
    pending = [start]
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        pending.extend(part for part in _parts(value) if callable(part))
        if isinstance(value, FunctionType):
            functions.append(value)
            if id(value.__globals__) not in modules:
                modules.add(id(value.__globals__))
                pending.extend(_closures_defined_in(value.__globals__))
    return functions


def _parts(value: object) -> Iterable[object]:
    if isinstance(value, FunctionType):
        return [*map(_content, value.__closure__ or ()), *(value.__defaults__ or ())]
    if isinstance(value, functools.partial):
        return [value.func, *value.args, *value.keywords.values()]
    if isinstance(value, MethodType):
        return [value.__func__]
    return [vars(type(value)).get("__call__")]


def _closures_defined_in(namespace: dict[str, Any]) -> list[FunctionType]:
    return [
        value
        for value in list(namespace.values())
        if type(value) is FunctionType and value.__closure__ and value.__globals__ is namespace
    ]


def _assign(namespace: dict[str, Any], values: dict[str, Any]) -> None:
    # Never empties the namespace: other threads may be running code of that module.
    namespace.update(values)
    for name in namespace.keys() - values.keys():
        del namespace[name]


def _content(cell: CellType) -> object:
    try:
        return cell.cell_contents
    except ValueError:
        return _EMPTY


def _fill(cell: CellType, content: object) -> None:
    if content is _EMPTY:
        del cell.cell_contents
    else:
        cell.cell_contents = content
