"""Sends a graph's expectations to a Spark Connect server."""

from collections.abc import Sequence
from typing import cast

import pyspark.sql.connect.proto as pb2
from pyspark.errors import PySparkException, PySparkNotImplementedError
from pyspark.pipelines import query_functions
from pyspark.pipelines.expectations import Action, Expectation
from pyspark.sql.connect.client import SparkConnectClient
from pyspark.sql.connect.column import Column
from pyspark.sql.connect.functions import expr
from pyspark.sql.connect.plan import LogicalPlan

Rules = Sequence[Expectation]

_ACTIONS = {
    Action.KEEP: pb2.PipelineExpectation.ACTION_KEEP,
    Action.DROP: pb2.PipelineExpectation.ACTION_DROP,
    Action.FAIL: pb2.PipelineExpectation.ACTION_FAIL,
}

# What a server makes of a command that it does not know.
_UNKNOWN_COMMAND = "COMMANDTYPE_NOT_SET"


def define_expectations(
    client: SparkConnectClient, graph_id: str, rules: Rules, name: str, *, of_table: bool
) -> None:
    """A command of their own, so that a server without expectations fails and cannot skip them."""
    command = pb2.Command()
    definition = command.pipeline_command.define_expectations
    definition.CopyFrom(
        pb2.PipelineCommand.DefineExpectations(
            dataflow_graph_id=graph_id,
            table_name=name if of_table else None,
            flow_name=None if of_table else name,
        )
    )
    for rule in rules:
        sent = definition.expectations.add(name=rule.name, action=_ACTIONS[rule.action])
        condition = expr(rule.condition) if isinstance(rule.condition, str) else rule.condition
        sent.condition.CopyFrom(cast(Column, condition).to_plan(client))
        for subquery in LogicalPlan._collect_references([condition]):
            sent.references.add().CopyFrom(subquery.plan(client))
    if functions := query_functions.of_graph(graph_id):
        functions.keep(rules)
    try:
        client.execute_command(command)
    except PySparkException as error:
        if _UNKNOWN_COMMAND not in str(error):
            raise
        raise PySparkNotImplementedError(
            errorClass="PIPELINE_EXPECTATIONS_NOT_SUPPORTED",
            messageParameters={"name": rules[0].name},
        ) from None
