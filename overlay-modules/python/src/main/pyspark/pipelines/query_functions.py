"""Runs each query function of a graph once, from the state of where it is decorated.

A function that asks about a dataset waits there until the server signals that it knows the answer.
The state that the function can reach is then put back as the function left it.
"""

import contextlib
import inspect
import threading
import traceback
import uuid
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass

import pyspark.sql.connect.proto as pb2
from google.protobuf.message import Message
from pyspark.errors import PySparkException, PySparkRuntimeError, PySparkTypeError
from pyspark.pipelines.block_session_mutations import ERROR_CLASS
from pyspark.pipelines.flow import Flow
from pyspark.pipelines.query_function_call import Call, State, Worker
from pyspark.pipelines.query_function_code import Position, claim_package_of
from pyspark.pipelines.query_function_guard import Guard, changes_session
from pyspark.pipelines.query_function_order import Definition, hand_on
from pyspark.pipelines.query_function_reach import Depth, Reach
from pyspark.pipelines.query_function_snapshot import History, Snapshot
from pyspark.pipelines.query_function_views import Timeline, Views
from pyspark.sql.connect.client import SparkConnectClient
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.plan import LogicalPlan
from pyspark.sql.connect.session import SparkSession

_SQL_COMMAND = "UNSUPPORTED_PIPELINE_SPARK_SQL_COMMAND"

# What is put back for a function, such as the working directory, is the whole process's.
_ONE_AT_A_TIME = threading.Lock()
_IN_A_FUNCTION = ContextVar("in_a_query_function", default=False)

_BY_GRAPH_ID: dict[str, "QueryFunctions"] = {}


@dataclass(frozen=True)
class _Function:
    definition: Definition
    call: Call
    guard: Guard


class QueryFunctions:
    """The query functions of one graph on a server that can signal for them."""

    def __init__(self, client: SparkConnectClient, graph_id: str, timeout_seconds: float) -> None:
        self.client = client
        self.graph_id = graph_id
        self.client_id = str(uuid.uuid4())
        self._timeout_seconds = timeout_seconds
        self._definitions: list[Definition] = []
        self._deferred: dict[str, _Function] = {}
        self._history = History()
        self._timeline = Timeline()
        self._idle: list[Worker] = []
        self._kept: list[object] = []

    @property
    def any_deferred(self) -> bool:
        return bool(self._deferred)

    def define_flow(self, flow: Flow, location: pb2.SourceCodeLocation) -> None:
        """Runs the function as far as it gets without the graph, and registers its flow."""
        # A function that defines a dataset has the turn already.
        with contextlib.nullcontext() if _IN_A_FUNCTION.get() else _ONE_AT_A_TIME:
            function = self._prepare(flow)
            self._take_turn(function)
            self._keep_state(function)
        definition = pb2.PipelineCommand.DefineFlow(
            dataflow_graph_id=self.graph_id,
            flow_name=flow.name,
            target_dataset_name=flow.target,
            sql_conf=flow.spark_conf,
            client_id=self.client_id,
            source_code_location=location,
        )
        result = definition.query_function_result
        if function.call.state is State.ENDED:
            result.relation.CopyFrom(function.call.result.result())
            self.send("define_flow", definition)
            return
        result.failure.analysis_pending.SetInParent()
        for relation in function.guard.question:
            result.failure.analysis_pending.relations.add().CopyFrom(relation)
        try:
            defined = self.send("define_flow", definition).define_flow_result
        except BaseException:
            function.call.abandon()
            raise
        name = _dotted(defined.resolved_identifier)
        function.guard.context.MergeFrom(pb2.PipelineAnalysisContext(flow_name=name))
        self._deferred[name] = function

    def answer(self, flow_name: str) -> None:
        """Resumes a function that the server signalled for, and sends what came of it."""
        function = self._deferred[flow_name]
        if function.call.state is State.WAITING:
            with _ONE_AT_A_TIME:
                self._resume(function)
        answer = pb2.PipelineCommand.DefineFlowQueryFunctionResult(
            dataflow_graph_id=self.graph_id, flow_name=flow_name
        )
        if function.call.state is State.WAITING:
            answer.failure.analysis_pending.SetInParent()
        elif error := function.call.result.exception():
            answer.failure.CopyFrom(pb2.QueryFunctionFailure(error=_describe(error)))
        else:
            answer.relation.CopyFrom(function.call.result.result())
        self.send("define_flow_query_function_result", answer)

    def keep(self, plan: object) -> None:
        """The server forgets a checkpoint or a model with the last plan that refers to it."""
        self._kept.append(plan)

    def send(self, kind: str, message: Message) -> pb2.PipelineCommandResult:
        # Unlike CopyFrom, protobuf's constructors refuse a plan that is 50 operators deep.
        command = pb2.Command()
        getattr(command.pipeline_command, kind).CopyFrom(message)
        _, properties, _ = self.client.execute_command(command)
        result: pb2.PipelineCommandResult = properties["pipeline_command_result"]
        return result

    def close(self) -> None:
        """Ends the threads, also those of functions that are still waiting."""
        for function in self._deferred.values():
            if function.call.state is not State.ENDED:
                function.call.abandon()
        while self._idle:
            self._idle.pop().close()

    def _prepare(self, flow: Flow) -> _Function:
        claim_package_of(flow.func)
        reach = Reach(Depth.GLANCE).add([("", flow.func)])
        callers = Position.of_stack(inspect.currentframe())
        glanced = set(reach.found) if reach.complete else None
        definition = Definition(flow.name, flow.func, callers, glanced)
        self._definitions.append(definition)
        # PySpark keeps the active session and the tags for each thread.
        reach.thread_bound += [SparkSession._active_session, self.client.thread_local]
        worker = self._idle.pop() if self._idle else Worker()
        call = Call(lambda: self._relation_of(flow, guard), reach, worker)
        context = pb2.PipelineAnalysisContext(
            dataflow_graph_id=self.graph_id, flow_name=flow.name, deferrable=True
        )
        views = Views(self._timeline)
        guard = Guard(
            self.client, context, call, views, flow.func, has_own_confs=bool(flow.spark_conf)
        )
        return _Function(definition, call, guard)

    def _relation_of(self, flow: Flow, guard: Guard) -> pb2.Relation:
        """This is all that runs on the function's thread."""
        _IN_A_FUNCTION.set(True)
        try:
            returned = flow.func()
        except PySparkException as error:
            _name_flow_if_side_effect(guard.context.flow_name, error)
            raise
        plan = getattr(returned, "_plan", None)
        if not isinstance(plan, LogicalPlan):
            location = flow.source_code_location
            raise PySparkTypeError(
                errorClass="PIPELINE_QUERY_FUNCTION_RETURNS_NO_DATAFRAME",
                messageParameters={
                    "flow_name": guard.context.flow_name,
                    "location": f"{location.filename}:{location.line_number}",
                    "type": type(returned).__name__,
                },
            )
        self.keep(plan)
        # The types of its UDFs are no reason for a function to wait after it has returned.
        guard.has_own_confs = False
        return self._timeline.attached(plan.plan(self.client))

    def _resume(self, function: _Function) -> None:
        definition = function.definition
        assert definition.snapshot is not None
        with definition.snapshot.put_back() as past:
            if past.lost:
                raise PySparkRuntimeError(
                    errorClass="PIPELINE_QUERY_FUNCTION_STATE_IS_LOST",
                    messageParameters={"flow_name": definition.name, "variable": past.lost[0]},
                )
            definition.resumed = True
            self._take_turn(function)
            if function.call.state is State.WAITING or not function.call.result.exception():
                hand_on(past.changes(), definition, self._definitions)
            self._keep_state(function)

    def _take_turn(self, function: _Function) -> None:
        # These remember rows and files, which a function must ask the graph about.
        DataFrame.isEmpty.cache_clear()
        DataFrame.inputFiles.cache_clear()
        try:
            with function.guard.views.shown():
                function.call.take_turn(self.client, function.guard, self._timeout_seconds)
        except TimeoutError as stopped:
            raise PySparkRuntimeError(
                errorClass="PIPELINE_QUERY_FUNCTION_TIMEOUT",
                messageParameters={
                    "flow_name": function.guard.context.flow_name,
                    "seconds": f"{self._timeout_seconds:g}",
                },
            ) from stopped
        if function.call.state is State.ENDED:
            self._idle.append(function.call.worker)

    def _keep_state(self, function: _Function) -> None:
        if function.call.state is State.WAITING:
            definition = function.definition
            definition.snapshot = Snapshot(
                definition.function, function.call.stack(), self._history
            )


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


@contextlib.contextmanager
def discarded_on_error(graph_id: str) -> Iterator[None]:
    """A graph whose files fail to load will never run, so its functions must stop waiting."""
    try:
        yield
    except BaseException:
        if functions := take_for_run(graph_id):
            functions.close()
        raise


def _dotted(identifier: pb2.ResolvedIdentifier) -> str:
    parts = [identifier.catalog_name, *identifier.namespace, identifier.table_name]
    return ".".join(part for part in parts if part)


def _name_flow_if_side_effect(name: str, error: PySparkException) -> None:
    condition = error.getCondition() or ""
    if condition.startswith(ERROR_CLASS):
        raise changes_session(name, str(error)) from error
    if condition == _SQL_COMMAND:
        advice = "Pass spark_conf to the decorator to set a conf, and run other commands elsewhere."
        raise changes_session(name, f"{error} {advice}") from error


def _describe(error: BaseException) -> str:
    """The traceback as Python prints it, as text that protobuf accepts."""
    return "".join(traceback.format_exception(error)).encode(errors="backslashreplace").decode()
