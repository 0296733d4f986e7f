"""The temporary views that query functions register, which never reach the session.

A plan that names such a view is sent with the view's own plan, as `spark.sql` sends a DataFrame.
So a name means what it meant to the function that made the DataFrame, at that moment.
"""

import bisect
import contextlib
import functools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

import pyspark.sql.connect.proto as pb2
from google.protobuf.message import Message
from pyspark.errors import AnalysisException
from pyspark.sql.connect import query_function_scope
from pyspark.sql.connect.plan import LogicalPlan

Copied = TypeVar("Copied", bound=Message)

_METHODS = ("createTempView", "createOrReplaceTempView", "dropTempView")
_NAME = re.compile(r"\s*(?:(?P<plain>\w+)|`(?P<quoted>(?:[^`]|``)+)`)\s*")
# SQL can compute a name, and an expression can hold one only in a subquery.
_COMPUTED_NAME = re.compile(r"\bidentifier\s*(\(|/\*|--)")
_SUBQUERY = re.compile(r"\b(select|table|from)\b")


class Timeline:
    """Which views each of a graph's DataFrames can see. Plan ids tell when one was made."""

    def __init__(self) -> None:
        self._since = [-1]
        self._views: list[Mapping[str, pb2.Relation]] = [{}]

    @property
    def current(self) -> Mapping[str, pb2.Relation]:
        return self._views[-1]

    @property
    def is_empty(self) -> bool:
        return len(self._views) == 1

    def show(self, views: Mapping[str, pb2.Relation]) -> None:
        if views or self.current:
            self._since.append(LogicalPlan._fresh_plan_id())
            self._views.append(views)

    def attached(self, relation: pb2.Relation) -> pb2.Relation:
        """Like :meth:`attach`, for a relation that must stay as it is."""
        if self.is_empty:
            return relation
        copy = copy_of(relation)
        self.attach(copy)
        return copy

    def attach(self, message: Message) -> None:
        """Gives each relation in the message the views that it may name."""
        if self.is_empty:
            return
        # Children go first, since wrapping a relation copies it.
        for relation, texts in reversed(_relations_in(message)):
            visible = self._views[bisect.bisect(self._since, relation.common.plan_id) - 1]
            text = " ".join(texts).casefold()
            names = [name for name in reversed(list(visible)) if _may_name(text, name)]
            if names and not relation.with_relations.root.HasField("sql"):
                root = copy_of(relation)
                relation.with_relations.root.CopyFrom(root)
            for name in names:
                reference = relation.with_relations.references.add().subquery_alias
                reference.alias = name
                reference.input.CopyFrom(visible[name])


class Views:
    """The views of one function."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self._views: Mapping[str, pb2.Relation] = {}

    @contextlib.contextmanager
    def shown(self) -> Iterator[None]:
        """For a turn of the function."""
        outer = self.timeline.current
        self.timeline.show(self._views)
        try:
            yield
        finally:
            self.timeline.show(outer)

    def create(self, command: pb2.CreateDataFrameViewCommand) -> None:
        name = _parsed(command.name)
        if name is None:
            raise AnalysisException(f"'{command.name}' is no valid name for a temporary view.")
        if self.has(command.name) and not command.replace:
            raise AnalysisException(f"The temporary view '{name}' already exists.")
        relation = self.timeline.attached(command.input)
        # Names may differ in case alone. The server takes the latest that fits.
        others = {other: view for other, view in self._views.items() if other != name}
        self._replace({**others, name: relation})

    def has(self, name: str) -> bool:
        return len(self._without(name)) < len(self._views)

    def drop(self, name: str) -> None:
        self._replace(self._without(name))

    def _without(self, name: str) -> Mapping[str, pb2.Relation]:
        unwanted = (_parsed(name) or name).casefold()
        return {kept: view for kept, view in self._views.items() if kept.casefold() != unwanted}

    def _replace(self, views: Mapping[str, pb2.Relation]) -> None:
        self._views = views
        self.timeline.show(views)


def unless_in_function(
    blocked: Callable[..., Any], original: Callable[..., Any]
) -> Callable[..., Any]:
    """Lets a query function use those methods for views that its file's top level may not."""
    if original.__name__ not in _METHODS:
        return blocked

    @functools.wraps(original)
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        session = vars(self).get("_session") or vars(self).get("_sparkSession")
        in_function = query_function_scope.current(getattr(session, "_client", None))
        return (original if in_function else blocked)(self, *args, **kwargs)

    return method


def copy_of(message: Copied) -> Copied:
    copy = type(message)()
    copy.CopyFrom(message)
    return copy


def _parsed(name: str) -> str | None:
    match = _NAME.fullmatch(name)
    return match and (match["plain"] or match["quoted"].replace("``", "`"))


def _may_name(text: str, view: str) -> bool:
    """Every view on every plan would double a plan's size with each view that reads another."""
    written = re.escape(view.casefold().replace("`", "``"))
    return bool(re.search(rf"(?<!\w){written}(?!\w)", text) or _COMPUTED_NAME.search(text))


def _relations_in(message: Message) -> list[tuple[pb2.Relation, list[str]]]:
    """Those that have text which can name a table, with that text. Parents come first."""
    found: list[tuple[pb2.Relation, list[str]]] = []
    pending: list[tuple[Message, list[str]]] = [(message, [])]
    while pending:
        part, texts = pending.pop()
        if isinstance(part, pb2.Relation):
            texts = []
            found.append((part, texts))
            # SQL with DataFrames as arguments gets the views beside those.
            if part.with_relations.root.HasField("sql"):
                query = part.with_relations
                pending += [(inner, texts) for inner in (query.root.sql, *query.references)]
                continue
        elif isinstance(part, pb2.SQL):
            texts.append(part.query)
        elif isinstance(part, pb2.Read.NamedTable):
            texts.append(part.unparsed_identifier)
        elif isinstance(part, pb2.Expression.ExpressionString):
            texts += [part.expression] if _SUBQUERY.search(part.expression.casefold()) else []
        pending += [(inner, texts) for inner in _messages_in(part)]
    return [(relation, texts) for relation, texts in found if texts]


def _messages_in(message: Message) -> Iterator[Message]:
    for field, value in message.ListFields():
        if isinstance(value, Message):
            yield value
        elif field.message_type is not None:
            items = value.values() if field.message_type.GetOptions().map_entry else value
            yield from (item for item in items if isinstance(item, Message))
