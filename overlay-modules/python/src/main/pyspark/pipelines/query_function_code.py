"""Tells the user's code from a library's, and reads from bytecode which names a function, or the
part of it before or after a point, uses."""

import bisect
import dis
import functools
import importlib.metadata
import inspect
import itertools
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib.machinery import PathFinder
from pathlib import Path
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType
from typing import Any

import pyspark

_LIBRARY_FOLDERS = tuple(
    os.path.join(folder, "")
    for folder in (sysconfig.get_path("stdlib"), os.path.dirname(pyspark.__file__))
)
_INSTALLED = re.compile(r"[\\/](site|dist)-packages[\\/]|[\\/]py4j[\\/]")
_PYSPARK_TEST = re.compile(r"pyspark[\\/].*tests[\\/]test_\w+\.py$")
_WORD = re.compile(r"[^\W\d]\w*")
# pandas' ``query`` and ``eval`` read such a variable from their caller's frame.
_VARIABLE_IN_TEXT = re.compile(r"(?<!\w)@([^\W\d]\w*)")
_PUSHES = re.compile(r"LOAD_(CONST|SMALL_INT|FAST|GLOBAL|NAME|DEREF)|PUSH_NULL")
_REORDERS = ("COPY", "SWAP", "DUP_", "ROT_")
_MOST_STEPS_OF_A_KEY = 30
_IMMUTABLE_TYPE, _HEAP_TYPE = 1 << 8, 1 << 9
_NO_NEXT_STEP = re.compile(r"RETURN_(VALUE|CONST)|RAISE_|RERAISE|JUMP_(FORWARD|BACKWARD|ABSOLUTE)")
_JUMPS = frozenset(dis.hasjrel + dis.hasjabs)
_LOCALS = frozenset(dis.haslocal + dis.hasfree)

_own_packages: set[str] = set()


def claim_package_of(function: Callable[..., object]) -> None:
    """A package that holds a query function is the user's, even when it is installed."""
    namespace = getattr(inspect.unwrap(function), "__globals__", {})
    package = str(namespace.get("__name__")).partition(".")[0]
    if _is_imported(namespace) and package != "pyspark":
        _own_packages.add(package)


def is_users(namespace: Mapping[str, Any]) -> bool:
    """Whether these are the globals of the user's code, and not of a library."""
    name, file = str(namespace.get("__name__")), namespace.get("__file__")
    if not _is_imported(namespace) or name.partition(".")[0] in _own_packages:
        return True
    if name == "__main__" and file is None:
        return True
    where = file or next(iter(namespace.get("__path__", ())), None)
    return isinstance(where, str) and not _is_installed(where)


def _is_users_and_unloaded(module: str) -> bool:
    """Whether importing this name would run a file of the user's. It imports nothing."""
    parent = module.rpartition(".")[0]
    if module in sys.modules:
        return False
    if parent and parent not in sys.modules:
        return _is_users_and_unloaded(parent)
    if parent:
        package = getattr(sys.modules[parent], "__dict__", {})
        path = package.get("__path__") if is_users(package) else None
        return bool(path and PathFinder.find_spec(module, path))
    spec = PathFinder.find_spec(module)
    where = spec and (spec.origin or next(iter(spec.submodule_search_locations or ()), None))
    return isinstance(where, str) and not _is_installed(where)


def is_written_in_c(kind: type) -> bool:
    sealed = kind.__flags__ & _IMMUTABLE_TYPE or not kind.__flags__ & _HEAP_TYPE
    return bool(sealed) or isinstance(vars(kind).get("__new__"), BuiltinFunctionType)


@functools.lru_cache(maxsize=1024)
def is_users_class(kind: type) -> bool:
    """A pipeline's file may have the name of a library's module, which then lacks the class."""
    if is_written_in_c(kind):
        return False
    module = sys.modules.get(kind.__module__)
    if module is None or is_users(vars(module)):
        return True
    functions = [member for member in vars(kind).values() if type(member) is FunctionType]
    declared = kind.__qualname__.partition(".")[0] in vars(module)
    return not declared and all(is_users(function.__globals__) for function in functions)


def _is_imported(namespace: Mapping[str, Any]) -> bool:
    """A pipeline's files are run without being entered among the modules."""
    module = sys.modules.get(str(namespace.get("__name__")))
    return getattr(module, "__dict__", None) is namespace


@functools.cache
def _is_installed(path: str) -> bool:
    installed = path.startswith(_LIBRARY_FOLDERS) or bool(_INSTALLED.search(path))
    # pip's --target can put a package anywhere, also beside the user's own.
    parts = [Path(path), *Path(path).parents]
    installed = installed or any(part.name in _installed_in(part.parent) for part in parts)
    return installed and not _PYSPARK_TEST.search(path)


@functools.cache
def _installed_in(folder: Path) -> frozenset[str]:
    """The names in the folder that an installer has recorded as its own."""
    records = (importlib.metadata.Distribution.at(info) for info in folder.glob("*.dist-info"))
    return frozenset(file.parts[0] for record in records for file in record.files or ())


@dataclass
class Names:
    """What some code mentions."""

    globals: set[str] = field(default_factory=set)
    locals: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    members: set[str] = field(default_factory=set)
    """What it takes by ``from module import name``, as ``module.name``."""
    words: set[str] = field(default_factory=set)
    """Attributes, and the words in strings, which may name attributes too."""
    nested: list[CodeType] = field(default_factory=list)


@dataclass(frozen=True)
class Position:
    """Where a frame of the user's code was at some time."""

    frame: FrameType
    offset: int

    @staticmethod
    def of_stack(top: FrameType | None) -> list["Position"]:
        """Whoever has the files loaded does not run in between their decorators."""
        stack = (frame for frame, _ in traceback.walk_stack(top)) if top else ()
        frames = itertools.takewhile(lambda f: f.f_code.co_name != "register_definitions", stack)
        return [Position(frame, frame.f_lasti) for frame in frames if is_users(frame.f_globals)]

    @property
    def code(self) -> CodeType:
        return self.frame.f_code

    def behind(self) -> set[int]:
        """The steps that may have run."""
        steps = _steps_of(self.code)
        return _closure(steps.at(self.offset), steps.previous)

    def ahead(self) -> set[int]:
        """The steps that may still run."""
        steps = _steps_of(self.code)
        return _closure(steps.at(self.offset), steps.next)

    def is_in_a_loop(self) -> bool:
        steps = _steps_of(self.code)
        return not steps.previous[steps.at(self.offset)].isdisjoint(self.ahead())

    def unfinished(self) -> set[int]:
        """As `ahead`, and the statements under way, whose operands are out of sight."""
        steps, ahead = _steps_of(self.code), self.ahead()
        first = min(steps.lines[step] or sys.maxsize for step in ahead)
        return ahead | {step for step in self.behind() if (steps.lines[step] or 0) >= first}


def names_in(code: CodeType, steps: Iterable[int], *, reads_only: bool) -> Names:
    """:param reads_only: leaves out what is only assigned or appended to."""
    instructions = _steps_of(code).instructions
    names = Names()
    for step in steps:
        instruction = instructions[step]
        operation, argument = instruction.opname, instruction.argval
        if reads_only and _only_writes(instructions[step : step + _MOST_STEPS_OF_A_KEY]):
            continue
        if operation == "IMPORT_FROM":
            earlier = (instructions[n] for n in range(step, -1, -1))
            module = next(each.argval for each in earlier if each.opname == "IMPORT_NAME")
            names.members.add(f"{module}.{argument}".strip("."))
        if operation == "IMPORT_NAME":
            names.imports.add(argument)
        elif instruction.opcode in dis.hasname:
            is_global = operation.endswith(("_GLOBAL", "_GLOBALS", "_NAME"))
            (names.globals if is_global else names.words).add(argument)
        elif instruction.opcode in _LOCALS and operation not in ("LOAD_CLOSURE", "MAKE_CELL"):
            names.locals.update(argument if isinstance(argument, tuple) else [argument])
        elif isinstance(argument, CodeType):
            names.nested.append(argument)
        elif instruction.opcode in dis.hasconst:
            for constant in argument if isinstance(argument, tuple) else [argument]:
                if isinstance(constant, str):
                    names.words.update(_WORD.findall(constant))
                    names.globals.update(_VARIABLE_IN_TEXT.findall(constant))
    return names


@functools.lru_cache(maxsize=4096)
def all_names_in(code: CodeType, *, reads_only: bool) -> Names:
    return names_in(code, range(len(_steps_of(code).instructions)), reads_only=reads_only)


def readings_of(module: str, namespace: dict[str, Any]) -> set[str]:
    """Whether an import is relative is not known here, so every reading of it is taken."""
    package = namespace.get("__package__")
    parents = package.split(".") if package else []
    relative = {".".join([*parents[: n + 1], module]).strip(".") for n in range(len(parents))}
    return {module, module.partition(".")[0], *relative} - {""}


def may_load_users_code(names: Names, namespace: dict[str, Any]) -> bool:
    if any(
        name in names.globals or name in names.words for name in ("import_module", "__import__")
    ):
        return True
    modules = names.imports | names.members
    return any(
        _is_users_and_unloaded(name) for each in modules for name in readings_of(each, namespace)
    )


def _only_writes(window: list[dis.Instruction]) -> bool:
    """Recognises ``name = ...``, ``name[key] = ...`` and ``name.append(...)``."""
    first, *rest = window
    if "LOAD" not in first.opname:
        return first.opname.startswith(("STORE", "DELETE"))
    if len(rest) < 2 or not isinstance(first.argval, str):
        return False
    if rest[0].opname in ("LOAD_ATTR", "LOAD_METHOD"):
        return rest[0].argval in ("append", "extend")
    return first.opname != "LOAD_CONST" and _assigns_to_a_key(rest)


def _assigns_to_a_key(steps: list[dis.Instruction]) -> bool:
    """Whether these steps compute a key and assign to it, in the object on top of the stack."""
    if not _PUSHES.match(steps[0].opname):
        return False
    above = 0
    for step in steps:
        if step.opname == "STORE_SUBSCR":
            return above == 1
        if step.opcode in _JUMPS or step.opname.startswith(_REORDERS):
            return False
        above += dis.stack_effect(step.opcode, step.arg)
        if above < 1:
            return False
    return False


class _Steps:
    """A code's instructions by number, and the ways from one to another."""

    def __init__(self, code: CodeType) -> None:
        bytecode = dis.Bytecode(code)
        self.instructions = list(bytecode)
        self._offsets = [instruction.offset for instruction in self.instructions]
        self.lines: list[int | None] = [None] * len(self._offsets)
        for start, end, line in code.co_lines():
            for step in self._between(start, end):
                self.lines[step] = line
        self.next: list[set[int]] = [set() for _ in self._offsets]
        self.previous: list[set[int]] = [set() for _ in self._offsets]
        for step, instruction in enumerate(self.instructions):
            if step + 1 < len(self._offsets) and not _NO_NEXT_STEP.match(instruction.opname):
                self._connect([step], step + 1)
            if instruction.opcode in _JUMPS:
                # Before Python 3.11, such a step opens a block and names its handler.
                opens_block = instruction.opname.startswith("SETUP_")
                block = self._between(instruction.offset, instruction.argval)
                self._connect(block if opens_block else [step], self.at(instruction.argval))
        for entry in getattr(bytecode, "exception_entries", ()):
            self._connect(self._between(entry.start, entry.end), self.at(entry.target))

    def at(self, offset: int) -> int:
        return max(bisect.bisect_right(self._offsets, offset) - 1, 0)

    def _between(self, start: int, end: int) -> range:
        return range(
            bisect.bisect_left(self._offsets, start), bisect.bisect_left(self._offsets, end)
        )

    def _connect(self, sources: Iterable[int], target: int) -> None:
        for source in sources:
            self.next[source].add(target)
            self.previous[target].add(source)


@functools.lru_cache(maxsize=4096)
def _steps_of(code: CodeType) -> _Steps:
    return _Steps(code)


def _closure(start: int, neighbours: list[set[int]]) -> set[int]:
    found, frontier = {start}, [start]
    while frontier:
        fresh = neighbours[frontier.pop()] - found
        found.update(fresh)
        frontier.extend(fresh)
    return found
