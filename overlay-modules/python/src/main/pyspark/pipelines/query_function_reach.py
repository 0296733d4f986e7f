"""Finds the state that code can reach: through globals, closures, defaults and objects.

It follows all of the user's code. Of a library it takes the variables that the user's code names
and the objects that hold data, and leaves alone those that stand for something outside the program.
"""

import collections
import contextvars
import functools
import gc
import io
import os
import queue
import sys
import threading
import types
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from enum import Enum, auto
from typing import Any

from pyspark.pipelines import query_function_places as places
from pyspark.pipelines import query_function_summaries as summaries
from pyspark.pipelines.query_function_bulk import Bulk
from pyspark.pipelines.query_function_code import (
    Names,
    Position,
    all_names_in,
    is_users,
    is_users_class,
    is_written_in_c,
    may_load_users_code,
    names_in,
    readings_of,
)
from pyspark.pipelines.query_function_places import ATOMS, Found, Place

LOCK, REENTRANT_LOCK = type(threading.Lock()), type(threading.RLock())

_MOST_ITEMS_TO_FOLLOW = 10_000
_FEWEST_ITEMS_IN_BULK = 20
_MOST_ITEMS_AT_A_GLANCE = 100
_MOST_OBJECTS_AT_A_GLANCE = 2_000

# Code that mentions one of these may use any variable of a module.
_REFLECTION = frozenset(
    {"getattr", "vars", "globals", "eval", "exec", "dir", "__dict__", "getmembers"}
)
# Code that mentions one of these may read any attribute of an object.
_COPYING = frozenset({"asdict", "astuple", "copy", "deepcopy", "dump", "dumps", "replace"})
# The objects of these modules never change, or are not the program's data.
_INERT_MODULES = tuple(
    f"{module}."
    for module in (
        *("datetime", "decimal", "fractions", "pathlib", "re", "typing", "uuid", "zoneinfo"),
        *("_thread", "asyncio", "concurrent", "logging", "multiprocessing", "threading"),
        *("socket", "ssl", "subprocess", "grpc", "py4j", "pandas", "pyarrow", "sqlite3"),
        *("pyspark.sql.connect.client", "pyspark.sql.connect.session", "pyspark.sql.session"),
        *("pyspark.pipelines.query_functions", "pyspark.pipelines.query_function_signals"),
        *("pyspark.pipelines.query_function_places", "pyspark.pipelines.query_function_views"),
    )
)
_PLAN_MODULES = tuple(
    f"pyspark.sql.connect.{module}." for module in ("column", "dataframe", "expressions", "plan")
)
_CONTAINERS = (collections.OrderedDict, dict, list, set, collections.deque, tuple, frozenset)
_WRAPPERS: tuple[type, ...] = (
    *(types.MethodType, functools.partial, staticmethod, classmethod, property),
    *(types.MappingProxyType, type({}.keys()), type({}.values()), type({}.items())),
)
_PLAIN_BASES = frozenset({*ATOMS, *_CONTAINERS, collections.defaultdict, types.SimpleNamespace})
_CACHED_FUNCTION = type(functools.cache(len))


class Depth(Enum):
    ALL = auto()
    READS = auto()
    """Leaves out the names that code only assigns or appends to."""
    GLANCE = auto()
    """Leaves out large containers, what is far away, and what would have to be summarised."""


class Reach:
    """The places that can be reached from what has been added, with their present images.

    :ivar thread_bound: the locks, thread-local objects and SQLite objects among it.
    :ivar complete: false once a glance has left something out.
    :ivar bulks: the parts of `found` that can be checked at once.
    """

    def __init__(
        self,
        depth: Depth = Depth.ALL,
        skipped: Collection[types.CodeType] = (),
        known: dict[int, Bulk] | None = None,
    ) -> None:
        """:param known: the bulks of earlier searches, by their containers' ids. It is added to."""
        self.bulks: list[Bulk] = []
        self._known = known
        self.found: dict[Hashable, Found] = {}
        self.thread_bound: list[object] = []
        self.complete = True
        self._depth = depth
        self._skipped = skipped
        self._seen: dict[int, object] = {}
        self._pending: collections.deque[tuple[str, object]] = collections.deque()
        self._words: set[str] = set()
        self._local_names: set[str] = set()
        self._modules: list[tuple[str, dict[str, Any]]] = []
        self._take("the working directory", places.WorkingDirectory())

    def add(self, values: Iterable[tuple[str, object]]) -> "Reach":
        self._pending.extend(values)
        return self._follow()

    def add_place(self, name: str, place: Place) -> "Reach":
        self._take(name, place)
        return self._follow()

    def add_steps(
        self, position: Position, steps: Iterable[int], variables: Mapping[str, object]
    ) -> "Reach":
        """Adds what these steps of a frame with these local variables mention."""
        names = names_in(position.code, steps, reads_only=self._depth is Depth.READS)
        mentioned = self._mention(names, position.frame.f_globals)
        if position.frame.f_locals is not position.frame.f_globals:
            self._local_names |= mentioned
            wanted = mentioned | names.globals
            self._pending.extend(pair for pair in variables.items() if pair[0] in wanted)
        return self._follow()

    def covers(self, name: str, place: Place) -> bool:
        # A frame shows what its closure cells hold, but not which cells they are.
        is_local = isinstance(place, places.Closure) and name in self._local_names
        return is_local or place.key in self.found

    def may_name(self, attributes: Iterable[str]) -> bool:
        return not self._words.isdisjoint({*attributes, *_REFLECTION, *_COPYING})

    def _follow(self) -> "Reach":
        while True:
            while self._pending:
                if self._depth is Depth.GLANCE and len(self._seen) > _MOST_OBJECTS_AT_A_GLANCE:
                    self.complete = False
                    return self
                name, value = self._pending.popleft()
                if type(value) not in ATOMS and id(value) not in self._seen:
                    self._seen[id(value)] = value
                    _visitor_of(type(value))(self, name, value)  # type: ignore[arg-type]
            # Code that was found since may name further variables of any module.
            for name, namespace in self._modules:
                self._take_named(name, namespace)
            if not self._pending:
                return self

    def _take(self, name: str, place: Place) -> None:
        if place.key in self.found:
            return
        if self._depth is Depth.GLANCE and not place.holds_references:
            self.complete = False
            return
        image = place.read()
        self.found[place.key] = Found(place, image, name)
        if len(image) <= 2 * _MOST_ITEMS_TO_FOLLOW or not place.holds_references:
            self._pending.extend(place.contents(name, image))
        elif not ATOMS.issuperset(map(type, image)):
            self._take(name, summaries.Nested(place.owner, place.read))

    def _mention(self, names: Names, namespace: dict[str, Any]) -> set[str]:
        """Takes the globals that code and the code inside it name, and returns their locals."""
        for name in names.globals:
            self._take(name, places.Variable(namespace, name))
        self._words |= names.words | (names.globals & (_REFLECTION | _COPYING))
        if not names.globals.isdisjoint({"globals", "eval", "exec"}):
            self._take_all("", namespace)
        if "getenv" in names.globals or "getenv" in names.words:
            self._pending.append(("os.environ", os.environ))
        for module in names.imports:
            self._import(module, namespace)
        if self._depth is Depth.ALL and may_load_users_code(names, namespace):
            self._take_users_modules()
        mentioned = set(names.locals)
        for code in names.nested:
            if code not in self._skipped:
                mentioned |= self._mention(self._names_of(code), namespace) & set(code.co_freevars)
        return mentioned

    def _names_of(self, code: types.CodeType) -> Names:
        return all_names_in(code, reads_only=self._depth is Depth.READS)

    def _take_users_modules(self) -> None:
        """Code that has yet to be loaded may use any of their variables."""
        for name, module in list(sys.modules.items()):
            if type(module) is types.ModuleType and is_users(vars(module)):
                self._take_variables(f"{name}.", vars(module))

    def _import(self, module: str, namespace: dict[str, Any]) -> None:
        for name in readings_of(module, namespace):
            if name in sys.modules:
                self._pending.append((name, sys.modules[name]))
            else:
                self._take(name, places.Import(name))

    def _take_named(self, name: str, namespace: dict[str, Any]) -> None:
        if namespace is vars(sys):
            named = self._words & {"argv", "path"}
        elif not is_users(namespace):
            named = {word for word in self._words if word in namespace and word[0] != "_"}
        else:
            named = {word for word in self._words if not word.startswith("__")}
            if not self._words.isdisjoint(_REFLECTION):
                self._take_all(f"{name}.", namespace)
        for word in named:
            self._take(f"{name}.{word}", places.Variable(namespace, word))

    def _take_all(self, prefix: str, namespace: dict[str, Any]) -> None:
        self._take(prefix.strip(".") or "globals()", places.Namespace(namespace))
        self._take_variables(prefix, namespace)

    def _take_variables(self, prefix: str, namespace: dict[str, Any]) -> None:
        for variable in [variable for variable in namespace if not variable.startswith("__")]:
            self._take(prefix + variable, places.Variable(namespace, variable))

    def _module(self, name: str, module: types.ModuleType) -> None:
        self._modules.append((name, object.__getattribute__(module, "__dict__")))

    def _function(self, name: str, function: types.FunctionType) -> None:
        code = function.__code__
        cells = dict(zip(code.co_freevars, function.__closure__ or ()))
        if not is_users(function.__globals__):
            # It may wrap a function of the user's.
            held = [value for cell in cells.values() for value in places.Closure(cell).read()]
            self._pending.extend((name, value) for value in held if callable(value))
            self._pending.append((name, vars(function).get("__wrapped__")))
            if function.__globals__ is vars(functools):
                self._pending.append((name, vars(function).get("registry")))
        elif code not in self._skipped:
            for variable in self._mention(self._names_of(code), function.__globals__) & set(cells):
                self._take(variable, places.Closure(cells[variable]))
            self._take(f"the defaults of {function.__name__}", places.Defaults(function))
            self._take(function.__name__, places.Attributes(function, of_library=False))
            self._pending.append((f"the defaults of {function.__name__}", function.__kwdefaults__))

    def _cached_function(self, name: str, function: Any) -> None:
        """Its results are shared by all of its callers."""
        if is_users(getattr(function.__wrapped__, "__globals__", vars(functools))):
            self._take(f"{name}()", places.Cache(function))
        for part in gc.get_referents(function):
            held = part.values() if type(part) is dict else [part]
            self._pending.extend((f"{name}()", value) for value in held)

    def _cached_property(self, name: str, declared: "functools.cached_property[object]") -> None:
        self._pending.append((name, declared.func))

    def _method_in_c(self, name: str, method: Any) -> None:
        owner = getattr(method, "__self__", None)
        if not isinstance(owner, types.ModuleType):
            self._pending.append((name, owner))

    def _wrapper(self, name: str, wrapper: object) -> None:
        self._pending.extend((name, part) for part in gc.get_referents(wrapper))

    def _class(self, name: str, kind: type) -> None:
        for base in kind.__mro__:
            if is_users_class(base):
                self._take(base.__name__, places.ClassAttributes(base))

    def _container(self, name: str, container: Any) -> None:
        kind = next(kind for kind in _CONTAINERS if issubclass(type(container), kind))
        size = kind.__len__(container)
        if self._depth is Depth.GLANCE and size > _MOST_ITEMS_AT_A_GLANCE:
            self.complete = False
        elif self._known is not None and size >= _FEWEST_ITEMS_IN_BULK and _is_plain(container):
            self._bulk(name, container, self._known)
        elif issubclass(kind, dict):
            self._take(name, places.Entries(container, kind))
        else:
            self._take(name, places.Items(container, kind))
        if type(container) is not kind:
            self._instance(name, container)

    def _bulk(self, name: str, container: object, known: dict[int, Bulk]) -> None:
        if any((id(container), kind) in self.found for kind in (places.Entries, places.Items)):
            return
        bulk = known.get(id(container))
        if bulk is None or not bulk.is_unchanged():
            bulk = known[id(container)] = Reach()._plain_data(name, container)
        self.bulks.append(bulk)
        self.found.update(bulk.found)
        self._pending.extend(bulk.others)

    def _plain_data(self, name: str, root: object) -> Bulk:
        self.found.clear()
        self._pending.append((name, root))
        others = []
        while self._pending:
            name, value = self._pending.popleft()
            if id(value) not in self._seen:
                self._seen[id(value)] = value
                if _is_plain(value):
                    _visitor_of(type(value))(self, name, value)  # type: ignore[arg-type]
                else:
                    others.append((name, value))
        return Bulk(self.found, others)

    def _instance(self, name: str, instance: object) -> None:
        kind: type = type(instance)
        place = places.Attributes(instance, of_library=not is_users_class(kind))
        held = (value for _, value in place.contents(name, place.read()))
        if is_users_class(kind):
            self._pending.append((name, kind))
        elif any(issubclass(type(value), (LOCK, REENTRANT_LOCK, io.IOBase)) for value in held):
            return
        self._take(name, place)

    def _mock(self, name: str, mock: object) -> None:
        """What it was told to answer is state, and its record of calls is not."""
        state = vars(mock)
        self._pending.extend((name, child) for child in state["_mock_children"].values())
        for attribute, value in state.items():
            told = attribute == "_mock_return_value" or not attribute.startswith(("_", "method_"))
            if told and type(value).__module__ == "unittest.mock":
                self._pending.append((name, value))
            elif told:
                self._take(f"{name}.{attribute}", places.Variable(state, attribute))

    def _plan(self, name: str, part: object) -> None:
        """A DataFrame or a column does not change, but may hold a function of the user's."""
        state = object.__getattribute__(part, "__dict__")
        held = [state["_plan"]] if type(part).__name__ == "DataFrame" else state.values()
        self._pending.extend((name, value) for value in held)

    def _iterator(self, name: str, iterator: Any) -> None:
        self._take(name, summaries.Progress(iterator))
        frame = getattr(iterator, "gi_frame", None)
        if frame is not None and is_users(frame.f_globals):
            self._mention(self._names_of(frame.f_code), frame.f_globals)

    def _stream(self, name: str, stream: object) -> None:
        if stream not in (sys.stdin, sys.stdout, sys.stderr):
            self._take(name, summaries.Stream(stream))

    def _value(self, name: str, value: object) -> None:
        writers = (summaries.WRITERS.get(_name_of(base)) for base in type(value).__mro__)
        self._take(name, summaries.Value(value, next(filter(None, writers), None)))

    def _environment(self, name: str, environment: Mapping[str, str]) -> None:
        self._take("os.environ", places.Namespace(environment))

    def _context_variable(self, name: str, variable: contextvars.ContextVar[object]) -> None:
        self._pending.append((name, variable.get(None)))

    def _queue(self, name: str, items: queue.Queue[object]) -> None:
        self._pending.append((name, items.queue))

    def _thread_bound(self, name: str, value: Any) -> None:
        self.thread_bound.append(value)
        if isinstance(value, threading.local):
            self._pending.extend((f"{name}.{key}", part) for key, part in vars(value).items())
        elif hasattr(type(value), "total_changes"):
            self._take(name, summaries.Database(value))

    def _nothing(self, name: str, value: object) -> None:
        pass


@functools.lru_cache(maxsize=1024)
def _visitor_of(kind: type) -> Callable[[Reach, str, Any], None]:
    ancestors = {_name_of(base) for base in kind.__mro__}
    by_base: list[tuple[Any, Callable[[Reach, str, Any], None]]] = [
        (types.FunctionType, Reach._function),
        (types.ModuleType, Reach._module),
        (type, Reach._class),
        (_CONTAINERS, Reach._container),
        (_WRAPPERS, Reach._wrapper),
        (_CACHED_FUNCTION, Reach._cached_function),
        (functools.cached_property, Reach._cached_property),
        (type(os.environ), Reach._environment),
        (contextvars.ContextVar, Reach._context_variable),
        (queue.Queue, Reach._queue),
        (io.IOBase, Reach._stream),
        ((LOCK, REENTRANT_LOCK, threading.local), Reach._thread_bound),
    ]
    for base, visitor in by_base:
        if issubclass(kind, base):
            return visitor
    if ancestors & {"sqlite3.Connection", "sqlite3.Cursor"}:
        return Reach._thread_bound
    if "unittest.mock.NonCallableMock" in ancestors:
        return Reach._mock
    if ancestors & summaries.WRITERS.keys():
        return Reach._value
    if f"{kind.__module__}.".startswith(_INERT_MODULES) or "numpy.generic" in ancestors:
        return Reach._nothing
    if f"{kind.__module__}.".startswith(_PLAN_MODULES):
        return Reach._plan
    if not any(map(_has_state_in_c, kind.__mro__)):
        return Reach._instance
    if hasattr(kind, "__next__"):
        return Reach._iterator
    if "__call__" in dir(kind) and not is_users_class(kind):
        return Reach._method_in_c
    return Reach._value


def _is_plain(value: Any) -> bool:
    """Whether its state is one built-in container, whose items are followed."""
    kind: Any = type(value)
    if kind in (dict, list, set, tuple, frozenset):
        return len(value) <= _MOST_ITEMS_TO_FOLLOW
    is_record = _visitor_of(kind) is Reach._instance and is_users_class(kind)
    has_a_dict = is_record and kind.__dictoffset__ != 0 and not places.slots_of(kind)
    return has_a_dict and len(places.dict_of(value)) <= _MOST_ITEMS_TO_FOLLOW


def _has_state_in_c(kind: type) -> bool:
    if kind in _PLAIN_BASES or kind.__module__ == "typing" or issubclass(kind, BaseException):
        return False
    return is_written_in_c(kind)


def _name_of(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"
