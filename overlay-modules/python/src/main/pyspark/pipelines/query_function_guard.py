"""Decides which of a query function's requests reach the server, and when."""

import itertools
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import grpc
import pyspark.sql.connect.proto as pb2
from pyspark.errors import AnalysisException, PySparkException
from pyspark.pipelines.block_session_mutations import ERROR_CLASS
from pyspark.pipelines.query_function_call import Call
from pyspark.pipelines.query_function_views import Views, copy_of
from pyspark.sql.connect.client import SparkConnectClient

T = TypeVar("T")
Request = TypeVar("Request", pb2.AnalyzePlanRequest, pb2.ExecutePlanRequest)

_INPUT_NOT_READY = "[PIPELINE_QUERY_FUNCTION.INPUT_NOT_READY]"

_RETURN_IT = "Return the DataFrame, and the pipeline will write it."
_STORE_IT = "Define a materialized view for a result that is to be kept."
_REGISTER_IT = "Do that at the top level of the file, or use the function without registering it."
_LEAVE_CATALOG = "The pipeline creates and refreshes its own tables."

# The requests that change something, each with what to write instead.
_ADVICE = {
    "persist": _STORE_IT,
    "unpersist": _STORE_IT,
    "checkpoint_command": _STORE_IT,
    "cache_table": _STORE_IT,
    "uncache_table": _STORE_IT,
    "clear_cache": _STORE_IT,
    "write_operation": _RETURN_IT,
    "write_operation_v2": _RETURN_IT,
    "write_stream_operation_start": _RETURN_IT,
    "merge_into_table_command": _RETURN_IT,
    "register_function": _REGISTER_IT,
    "register_table_function": _REGISTER_IT,
    "register_data_source": _REGISTER_IT,
    "create_table": _LEAVE_CATALOG,
    "create_external_table": _LEAVE_CATALOG,
    "drop_table": _LEAVE_CATALOG,
    "drop_view": _LEAVE_CATALOG,
    "truncate_table": _LEAVE_CATALOG,
    "analyze_table": _LEAVE_CATALOG,
    "create_database": _LEAVE_CATALOG,
    "drop_database": _LEAVE_CATALOG,
    "recover_partitions": _LEAVE_CATALOG,
    "refresh_table": _LEAVE_CATALOG,
    "refresh_by_path": _LEAVE_CATALOG,
    "create_dataframe_view": "Use a view that is not global, or the @temporary_view decorator.",
    "execute_external_command": "Run the command before the pipeline.",
    "fit": "Fit the model before the pipeline, and load it at the top level of the file.",
    "evaluate": "Evaluate the model after the pipeline.",
    "write": "Save the model outside the pipeline.",
    "unset": "Pass spark_conf to the decorator.",
}

# The requests that Spark refuses at the top level of a file too, with its conditions for them.
_MUTATIONS = {
    "set": ("SET_RUNTIME_CONF", "RuntimeConf.set"),
    "set_current_catalog": ("SET_CURRENT_CATALOG", "Catalog.setCurrentCatalog"),
    "set_current_database": ("SET_CURRENT_DATABASE", "Catalog.setCurrentDatabase"),
    "drop_global_temp_view": ("DROP_GLOBAL_TEMP_VIEW", "Catalog.dropGlobalTempView"),
}

# Their answers depend on confs at most.
_QUESTIONS_ABOUT_TYPES = ("ddl_parse", "json_to_ddl")


class Guard:
    """Stands in for a client's stub, for the requests of one query function.

    :ivar question: the relations that the function first had to wait with.
    :ivar has_own_confs: whether even a question about a type has to wait for the flow's confs.
    """

    def __init__(
        self,
        client: SparkConnectClient,
        context: pb2.PipelineAnalysisContext,
        call: Call,
        views: Views,
        function: Callable[[], object],
        *,
        has_own_confs: bool,
    ) -> None:
        self.context = context
        self.views = views
        self.function = function
        self.question: list[pb2.Relation] = []
        self.has_own_confs = has_own_confs
        self._client = client
        self._stub = client._internal_stub
        self._call = call
        self._one_question = threading.RLock()
        # The server knows nothing of the graph in turn 0, and too little in a turn that has ended.
        self._last_vain_turn = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stub, name)

    def AnalyzePlan(self, request: pb2.AnalyzePlanRequest, **options: Any) -> Any:
        kind = str(request.WhichOneof("analyze"))
        self._refuse_if_changing(kind)
        if not self.views.timeline.is_empty:
            request = copy_of(request)
            for plan in _plans_in(request):
                plan.CopyFrom(self._decompressed(plan))
                self.views.timeline.attach(plan)

        def send() -> Any:
            return self._stub.AnalyzePlan(self._in_context(request), **options)

        if kind == "spark_version" or (kind in _QUESTIONS_ABOUT_TYPES and not self.has_own_confs):
            return send()
        return self._ask(_plans_in(request), send)

    def ExecutePlan(self, request: pb2.ExecutePlanRequest, **options: Any) -> Any:
        plan = self._decompressed(request.plan)
        if answer := self._answer_about_view(plan):
            request = copy_of(request)
            request.plan.CopyFrom(plan := answer)
        elif plan.HasField("root") and not self.views.timeline.is_empty:
            request = copy_of(request)
            request.plan.CopyFrom(plan)
            self.views.timeline.attach(request.plan)
        self._refuse_if_changing(
            plan.root.catalog.WhichOneof("cat_type")
            or plan.command.ml_command.WhichOneof("command")
            or plan.command.WhichOneof("command_type")
        )
        if plan.HasField("root"):
            return self._rows(request, options)
        pipeline = plan.command.pipeline_command
        graphs = (pipeline.define_output.dataflow_graph_id, pipeline.define_flow.dataflow_graph_id)
        if self._call.turn > 0 and self.context.dataflow_graph_id in graphs:
            raise changes_session(self.context.flow_name, "Define datasets at the top level.")
        return self._stub.ExecutePlan(self._in_context(request), **options)

    def Config(self, request: pb2.ConfigRequest, **options: Any) -> Any:
        self._refuse_if_changing(request.operation.WhichOneof("op_type"))
        return self._stub.Config(request, **options)

    def _answer_about_view(self, plan: pb2.Plan) -> pb2.Plan | None:
        """Serves a request about the function's own view, and gives a harmless one in its place."""
        created, catalog = plan.command.create_dataframe_view, plan.root.catalog
        true = pb2.Relation(sql=pb2.SQL(query="SELECT true"))
        if plan.command.HasField("create_dataframe_view") and not created.is_global:
            self.views.create(created)
            return pb2.Plan(command=pb2.Command(sql_command=pb2.SqlCommand(input=true)))
        if catalog.HasField("drop_temp_view"):
            existed = self.views.has(catalog.drop_temp_view.view_name)
            self.views.drop(catalog.drop_temp_view.view_name)
            return pb2.Plan(root=pb2.Relation(sql=pb2.SQL(query=f"SELECT {existed}")))
        for kind, asked in catalog.ListFields():
            name = getattr(asked, "table_name", "")
            if self.views.has(name) and not getattr(asked, "db_name", ""):
                if kind.name == "table_exists":
                    return pb2.Plan(root=true)
                raise AnalysisException(
                    f"`{kind.name}` cannot see the function's own temporary view '{name}'. "
                    "Ask the DataFrame that `spark.table` gives."
                )
        return None

    def _rows(self, request: pb2.ExecutePlanRequest, options: dict[str, Any]) -> Iterator[object]:
        """An operation can be sent only once, so an analysis finds out whether it has to wait."""
        probe = pb2.AnalyzePlanRequest(
            session_id=request.session_id, user_context=request.user_context
        )
        probe.schema.plan.CopyFrom(request.plan)

        def start() -> Iterator[object]:
            try:
                self._stub.AnalyzePlan(self._in_context(probe), **options)
            except grpc.RpcError as error:
                # The operation itself meets any other error.
                if _is_not_ready(error):
                    raise
            responses = iter(self._stub.ExecutePlan(self._in_context(request), **options))
            return itertools.chain(list(itertools.islice(responses, 1)), responses)

        yield from self._ask([request.plan], start)

    def _ask(self, plans: list[pb2.Plan], send: Callable[[], T]) -> T:
        """Returns the answer, once the server knows the datasets that the question is about."""
        while True:
            with self._one_question:
                turn = self._call.turn
                if turn > self._last_vain_turn:
                    try:
                        return send()
                    except grpc.RpcError as error:
                        if not _is_not_ready(error):
                            raise
                    self._last_vain_turn = turn
                elif turn == 0 and not self.question:
                    self.question = [self._decompressed(plan).root for plan in plans]
            self._call.wait(turn)

    def _in_context(self, request: Request) -> Request:
        """A copy, since the flow's name is qualified by the time that a request is sent again."""
        sent = copy_of(request)
        sent.user_context.extensions.add().Pack(self.context)
        return sent

    def _refuse_if_changing(self, kind: str | None) -> None:
        if kind in _ADVICE:
            raise changes_session(
                self.context.flow_name, f"It sent the request `{kind}`. {_ADVICE[kind]}"
            )
        if kind in _MUTATIONS:
            condition, method = _MUTATIONS[kind]
            raise PySparkException(
                errorClass=f"{ERROR_CLASS}.{condition}", messageParameters={"method": f"'{method}'"}
            )

    def _decompressed(self, plan: pb2.Plan) -> pb2.Plan:
        if not plan.HasField("compressed_operation"):
            return plan
        operation = plan.compressed_operation
        data = self._client._zstd_module.decompress(operation.data)  # type: ignore[union-attr]
        if operation.op_type == pb2.Plan.CompressedOperation.OP_TYPE_COMMAND:
            return pb2.Plan(command=pb2.Command.FromString(data))
        return pb2.Plan(root=pb2.Relation.FromString(data))


def changes_session(flow_name: str, reason: str) -> PySparkException:
    return PySparkException(
        errorClass="PIPELINE_QUERY_FUNCTION_HAS_SIDE_EFFECT",
        messageParameters={"flow_name": flow_name, "reason": reason},
    )


def _plans_in(request: pb2.AnalyzePlanRequest) -> list[pb2.Plan]:
    question = getattr(request, str(request.WhichOneof("analyze")))
    return [value for _, value in question.ListFields() if isinstance(value, pb2.Plan)]


def _is_not_ready(error: grpc.RpcError) -> bool:
    return (error.details() or "").startswith(_INPUT_NOT_READY)
