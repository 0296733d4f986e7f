"""Decides which of a running query function's requests reach the server."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import grpc
import pyspark.sql.connect.proto as pb2
from pyspark.errors import PySparkException
from pyspark.sql.connect.client import SparkConnectClient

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
    "create_dataframe_view": "Use the @temporary_view decorator.",
    "execute_external_command": "Run the command before the pipeline.",
    "fit": "Fit the model before the pipeline, and load it at the top level of the file.",
    "evaluate": "Evaluate the model after the pipeline.",
    "write": "Save the model outside the pipeline.",
    "unset": "Pass spark_conf to the decorator.",
}

# Their answers depend on confs at most.
_QUESTIONS_ABOUT_TYPES = ("ddl_parse", "json_to_ddl")


class InputNotReady(BaseException):
    """Ends a run of a query function that must wait. It passes ``except Exception``."""


class Guard:
    """Stands in for a client's stub during one run of one query function.

    It covers every thread that uses the client, since the function may start some.

    :ivar pending: set once the function has had to wait, whatever it did about that.
    """

    def __init__(
        self,
        client: SparkConnectClient,
        context: pb2.PipelineAnalysisContext,
        *,
        signalled: bool,
        has_own_confs: bool,
    ) -> None:
        self._client = client
        self._stub = client._stub
        self._context = context
        self._signalled = signalled
        self._has_own_confs = has_own_confs
        self.pending: pb2.QueryFunctionFailure.AnalysisPending | None = None

    @contextmanager
    def installed(self) -> Iterator[None]:
        self._client._stub = self  # type: ignore[assignment]
        try:
            yield
        finally:
            self._client._stub = self._stub

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stub, name)

    def AnalyzePlan(self, request: pb2.AnalyzePlanRequest, **options: Any) -> Any:
        kind = str(request.WhichOneof("analyze"))
        self._refuse_if_changing(kind)
        needs_no_graph = kind == "spark_version" or (
            kind in _QUESTIONS_ABOUT_TYPES and not self._has_own_confs
        )
        if not (self._signalled or needs_no_graph):
            fields = [value for _, value in getattr(request, kind).ListFields()]
            self._wait_for([self._decompressed(f).root for f in fields if isinstance(f, pb2.Plan)])
        request.user_context.extensions.add().Pack(self._context)
        with self._noticing_missing_input():
            return self._stub.AnalyzePlan(request, **options)

    def ExecutePlan(self, request: pb2.ExecutePlanRequest, **options: Any) -> Any:
        plan = self._decompressed(request.plan)
        self._refuse_if_changing(
            plan.root.catalog.WhichOneof("cat_type")
            or plan.command.ml_command.WhichOneof("command")
            or plan.command.WhichOneof("command_type")
        )
        if plan.HasField("root") and not self._signalled:
            self._wait_for([plan.root])
        request.user_context.extensions.add().Pack(self._context)
        return self._watched(self._stub.ExecutePlan(request, **options))

    def Config(self, request: pb2.ConfigRequest, **options: Any) -> Any:
        self._refuse_if_changing(request.operation.WhichOneof("op_type"))
        return self._stub.Config(request, **options)

    def _watched(self, responses: Iterator[object]) -> Iterator[object]:
        with self._noticing_missing_input():
            yield from responses

    @contextmanager
    def _noticing_missing_input(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            if (error.details() or "").startswith(_INPUT_NOT_READY):
                self._wait_for([])
            raise

    def _wait_for(self, relations: list[pb2.Relation]) -> NoReturn:
        if self.pending is None:
            self.pending = pb2.QueryFunctionFailure.AnalysisPending()
            for relation in relations:
                self.pending.relations.add().CopyFrom(relation)
        raise InputNotReady()

    def _refuse_if_changing(self, kind: str | None) -> None:
        if kind in _ADVICE:
            raise changes_session(
                self._context.flow_name, f"It sent the request `{kind}`. {_ADVICE[kind]}"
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
