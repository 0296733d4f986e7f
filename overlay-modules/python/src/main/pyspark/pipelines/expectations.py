"""Expectations: named rules that the rows of a dataset are counted against."""

import functools
import sys
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum
from typing import Any, TypeVar, cast

from pyspark.errors import PySparkRuntimeError, PySparkTypeError
from pyspark.pipelines.flow import Flow
from pyspark.pipelines.graph_element_registry import (
    GraphElementRegistry,
    _graph_element_registry_context_var,
    get_active_graph_element_registry,
)
from pyspark.sql import Column

Condition = str | Column
Conditions = Mapping[str, Condition]
Decorated = TypeVar("Decorated")

# functools.wraps copies it, so other decorators may stand between a rule and its dataset.
_RULES = "_pipeline_expectations"

_OF_RUNNING_FLOW: ContextVar[Sequence["Expectation"]] = ContextVar("expectations_of_flow")


class Action(Enum):
    """What becomes of a row whose condition is false or null."""

    KEEP = "keep"
    DROP = "drop"
    FAIL = "fail"


# A Column cannot be compared.
@dataclass(frozen=True, eq=False)
class Expectation:
    name: str
    condition: Condition
    action: Action


@dataclass(frozen=True)
class DefinedFlow:
    """What a dataset's decorator returns, for the expectations that stand above it."""

    name: str
    add_expectations: Callable[[Sequence[Expectation]], None]


def expect(name: str, condition: Condition) -> Callable[[Decorated], Decorated]:
    """Counts the rows that fail a rule, and keeps them.

    It goes above or below the decorator of a materialized view, a streaming table, a temporary
    view or an append flow. A row fails if the condition is false or null.

    :param name: The rule's name, which no other rule of the flow may have.
    :param condition: A boolean Column, or SQL text, over the columns that the function returns.
    """
    return _decorator([_rule(name, condition, Action.KEEP)])


def expect_or_drop(name: str, condition: Condition) -> Callable[[Decorated], Decorated]:
    """Like :func:`expect`, but leaves out the rows that fail."""
    return _decorator([_rule(name, condition, Action.DROP)])


def expect_or_fail(name: str, condition: Condition) -> Callable[[Decorated], Decorated]:
    """Like :func:`expect`, but the first row that fails stops the flow, which is not retried."""
    return _decorator([_rule(name, condition, Action.FAIL)])


def expect_all(expectations: Conditions) -> Callable[[Decorated], Decorated]:
    """:func:`expect` for each name and condition of a dict."""
    return _decorator(_rules(expectations, Action.KEEP))


def expect_all_or_drop(expectations: Conditions) -> Callable[[Decorated], Decorated]:
    """:func:`expect_or_drop` for each name and condition of a dict."""
    return _decorator(_rules(expectations, Action.DROP))


def expect_all_or_fail(expectations: Conditions) -> Callable[[Decorated], Decorated]:
    """:func:`expect_or_fail` for each name and condition of a dict."""
    return _decorator(_rules(expectations, Action.FAIL))


def register_flow(
    registry: GraphElementRegistry, flow: Flow, *, of_table: bool = False
) -> DefinedFlow:
    """Registers a flow, and the expectations that stand below its decorator.

    :param of_table: whether they hold for the other flows into its table too.
    """

    def add(rules: Sequence[Expectation]) -> None:
        if rules:
            registry.register_expectations(rules, flow.name, of_table=of_table)

    below = getattr(flow.func, _RULES, ())
    running = _OF_RUNNING_FLOW.set(below)
    try:
        registry.register_flow(flow)
    finally:
        _OF_RUNNING_FLOW.reset(running)
    add(below)
    return DefinedFlow(flow.name, add)


def register_for_table(
    table_name: str,
    keep: Conditions | None,
    drop: Conditions | None,
    fail: Conditions | None,
) -> None:
    """Registers the expectations that hold for every flow into a table."""
    given = {Action.KEEP: keep, Action.DROP: drop, Action.FAIL: fail}
    rules = [
        rule
        for action, conditions in given.items()
        if conditions is not None
        for rule in _rules(conditions, action)
    ]
    if rules:
        get_active_graph_element_registry().register_expectations(rules, table_name, of_table=True)


def _decorator(rules: Sequence[Expectation]) -> Callable[[Decorated], Decorated]:
    def decorate(decorated: Decorated) -> Decorated:
        if isinstance(decorated, DefinedFlow):
            decorated.add_expectations(rules)
            return decorated
        if not callable(decorated):
            raise _wrong_type("What it decorates", "a query function or its dataset", decorated)
        return cast(Decorated, _with_rules(decorated, rules))

    return decorate


def _with_rules(function: Callable[..., Any], rules: Sequence[Expectation]) -> Callable[..., Any]:
    """A new function, since the given one may define other datasets too."""

    @functools.wraps(function)
    def query(*args: Any, **kwargs: Any) -> Any:
        checked = _rules_of_running_flow()
        for rule in rules:
            if checked is not None and rule not in checked:
                raise PySparkRuntimeError(
                    errorClass="PIPELINE_EXPECTATION_WITHOUT_DATASET",
                    messageParameters={"name": rule.name, "function": query.__name__},
                )
        return function(*args, **kwargs)

    setattr(query, _RULES, (*rules, *getattr(function, _RULES, ())))
    return query


def _rules_of_running_flow() -> Sequence[Expectation] | None:
    """None outside a pipeline, as in a unit test, where the function is an ordinary one."""
    if _graph_element_registry_context_var.get() is not None:
        return _OF_RUNNING_FLOW.get(())
    # A thread that a query function has started does not inherit its context.
    # Importing Connect would need gRPC, which such a test may lack.
    scope: Any = sys.modules.get("pyspark.sql.connect.query_function_scope")
    for client in list(scope.by_client) if scope else ():
        if guard := scope.current(client):
            return getattr(guard.function, _RULES, ())
    return None


def _rules(conditions: object, action: Action) -> list[Expectation]:
    if not isinstance(conditions, Mapping):
        raise _wrong_type("A set of rules", "a dict of names and conditions", conditions)
    return [_rule(name, condition, action) for name, condition in conditions.items()]


def _rule(name: object, condition: object, action: Action) -> Expectation:
    if not isinstance(name, str):
        raise _wrong_type("A rule's name", "a str", name)
    if not isinstance(condition, (str, Column)):
        raise _wrong_type(f"The condition of '{name}'", "SQL text or a Column", condition)
    return Expectation(name, condition, action)


def _wrong_type(what: str, expected: str, given: object) -> PySparkTypeError:
    return PySparkTypeError(
        errorClass="PIPELINE_EXPECTATION_WRONG_TYPE",
        messageParameters={"what": what, "expected": expected, "type": type(given).__name__},
    )
