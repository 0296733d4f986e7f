"""Runs a graph's query functions: once when they are decorated, and again if they had to wait."""

import threading
import traceback
import uuid
from dataclasses import dataclass

import pyspark.sql.connect.proto as pb2
from google.protobuf.message import Message
from pyspark.errors import PySparkException, PySparkRuntimeError, PySparkTypeError
from pyspark.pipelines.block_session_mutations import ERROR_CLASS, block_session_mutations
from pyspark.pipelines.flow import Flow
from pyspark.pipelines.query_function_deadline import DeadlineExceeded, call_with_deadline
from pyspark.pipelines.query_function_guard import Guard, InputNotReady, changes_session
from pyspark.pipelines.query_function_snapshot import Snapshot
from pyspark.sql.connect.client import SparkConnectClient
from pyspark.sql.connect.plan import LogicalPlan

_TIMEOUT = "PIPELINE_QUERY_FUNCTION_TIMEOUT"
_SQL_COMMAND = "UNSUPPORTED_PIPELINE_SPARK_SQL_COMMAND"

# A run changes the working directory, globals and classes, which the whole process shares.
_ONE_AT_A_TIME = threading.RLock()

_BY_GRAPH_ID: dict[str, "QueryFunctions"] = {}


@dataclass(frozen=True)
class _Deferred:
    flow: Flow
    snapshot: Snapshot


class QueryFunctions:
    """The query functions of one graph on a server that can signal for them."""

    def __init__(self, client: SparkConnectClient, graph_id: str, timeout_seconds: float) -> None:
        self.client = client
        self.graph_id = graph_id
        self.client_id = str(uuid.uuid4())
        self._timeout_seconds = timeout_seconds
        self._deferred: dict[str, _Deferred] = {}
        # The server forgets a checkpoint or a model once the client drops the last plan with it.
        self._returned: list[LogicalPlan] = []

    @property
    def any_deferred(self) -> bool:
        return bool(self._deferred)

    def define_flow(self, flow: Flow, location: pb2.SourceCodeLocation) -> None:
        """Runs the function as far as it gets without the graph, and registers its flow."""
        with _ONE_AT_A_TIME:
            snapshot = Snapshot(flow.func)
            result = self._run(flow, flow.name, signalled=False)
        definition = pb2.PipelineCommand.DefineFlow(
            dataflow_graph_id=self.graph_id,
            flow_name=flow.name,
            target_dataset_name=flow.target,
            sql_conf=flow.spark_conf,
            client_id=self.client_id,
            source_code_location=location,
        )
        definition.query_function_result.CopyFrom(result)
        name = self.send("define_flow", definition).define_flow_result
        if result.HasField("failure"):
            self._deferred[_dotted(name.resolved_identifier)] = _Deferred(flow, snapshot)

    def answer(self, flow_name: str) -> None:
        """Runs a function that the server signalled for, and sends what came of it."""
        deferred = self._deferred[flow_name]
        try:
            with _ONE_AT_A_TIME, deferred.snapshot.restored():
                result = self._run(deferred.flow, flow_name, signalled=True)
        except Exception as error:
            if _condition(error) == _TIMEOUT:
                raise
            failure = pb2.QueryFunctionFailure(error=_describe(error))
            result = pb2.QueryFunctionResult(failure=failure)
        answer = pb2.PipelineCommand.DefineFlowQueryFunctionResult(
            dataflow_graph_id=self.graph_id, flow_name=flow_name
        )
        if result.HasField("relation"):
            answer.relation.CopyFrom(result.relation)
        else:
            answer.failure.CopyFrom(result.failure)
        self.send("define_flow_query_function_result", answer)

    def send(self, kind: str, message: Message) -> pb2.PipelineCommandResult:
        # Unlike CopyFrom, protobuf's constructors refuse a plan that is 50 operators deep.
        command = pb2.Command()
        getattr(command.pipeline_command, kind).CopyFrom(message)
        _, properties, _ = self.client.execute_command(command)
        result: pb2.PipelineCommandResult = properties["pipeline_command_result"]
        return result

    def _run(self, flow: Flow, name: str, *, signalled: bool) -> pb2.QueryFunctionResult:
        context = pb2.PipelineAnalysisContext(
            dataflow_graph_id=self.graph_id, flow_name=name, deferrable=True
        )
        guard = Guard(
            self.client, context, signalled=signalled, has_own_confs=bool(flow.spark_conf)
        )
        try:
            with guard.installed(), block_session_mutations():
                returned = call_with_deadline(flow.func, self._timeout_seconds)
        except DeadlineExceeded as stopped:
            raise PySparkRuntimeError(
                errorClass=_TIMEOUT,
                messageParameters={"flow_name": name, "seconds": f"{self._timeout_seconds:g}"},
            ) from stopped
        except (InputNotReady, Exception) as error:
            if guard.pending is None:
                _name_flow_if_side_effect(name, error)
                raise
        result = pb2.QueryFunctionResult()
        if guard.pending is not None:
            result.failure.analysis_pending.CopyFrom(guard.pending)
            return result
        plan = getattr(returned, "_plan", None)
        if not isinstance(plan, LogicalPlan):
            location = flow.source_code_location
            raise PySparkTypeError(
                errorClass="PIPELINE_QUERY_FUNCTION_RETURNS_NO_DATAFRAME",
                messageParameters={
                    "flow_name": name,
                    "location": f"{location.filename}:{location.line_number}",
                    "type": type(returned).__name__,
                },
            )
        self._returned.append(plan)
        result.relation.CopyFrom(plan.plan(self.client))
        return result


def graph_created(
    client: SparkConnectClient, created: pb2.PipelineCommandResult.CreateDataflowGraphResult
) -> None:
    """Takes charge of the graph's query functions, unless the server cannot signal for them."""
    if created.HasField("query_function_timeout_ms"):
        _BY_GRAPH_ID[created.dataflow_graph_id] = QueryFunctions(
            client, created.dataflow_graph_id, created.query_function_timeout_ms / 1000
        )


def of_graph(graph_id: str) -> QueryFunctions | None:
    return _BY_GRAPH_ID.get(graph_id)


def take_for_run(graph_id: str) -> QueryFunctions | None:
    return _BY_GRAPH_ID.pop(graph_id, None)


def _dotted(identifier: pb2.ResolvedIdentifier) -> str:
    parts = [identifier.catalog_name, *identifier.namespace, identifier.table_name]
    return ".".join(part for part in parts if part)


def _condition(error: BaseException) -> str:
    return (error.getCondition() if isinstance(error, PySparkException) else None) or ""


def _name_flow_if_side_effect(name: str, error: BaseException) -> None:
    if _condition(error).startswith(ERROR_CLASS):
        raise changes_session(name, str(error)) from error
    if _condition(error) == _SQL_COMMAND:
        advice = "Pass spark_conf to the decorator to set a conf, and run other commands elsewhere."
        raise changes_session(name, f"{error} {advice}") from error


def _describe(error: Exception) -> str:
    """The traceback as Python prints it, as text that protobuf accepts."""
    return "".join(traceback.format_exception(error)).encode(errors="backslashreplace").decode()
