"""Broadcast variables in the Spark Connect client."""

import hashlib
import io
import pickle
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn, Optional, TypeVar

import grpc
import pyspark.sql.connect.proto as proto
from pyspark.cloudpickle import cloudpickle
from pyspark.errors import PySparkAttributeError, PySparkException, PySparkNotImplementedError
from pyspark.serializers import CloudPickleSerializer
from pyspark.sql.broadcast import BroadcastInfo, BroadcastRef, _client_handles, _recording
from pyspark.sql.broadcast_shims import class_setstate, condition_of, no_spark_context
from pyspark.sql.connect.client.artifact import Artifact, InMemory
from pyspark.sql.connect.conf import RuntimeConf

if TYPE_CHECKING:
    from pyspark.sql.connect.client import SparkConnectClient

__all__ = ["Broadcast"]

T = TypeVar("T")

_ARTIFACT_PREFIX = "cache/broadcast-"
_VIA_SPARK_CONTEXT = "spark.connect.broadcast.viaSparkContext"
_CONF_TIMEOUT_SECONDS = 10
_ADVICE = (
    "For a broadcast variable, call `spark.broadcast(value)`, or set"
    f" `{_VIA_SPARK_CONTEXT}` to `true` to keep `spark.sparkContext.broadcast(value)`."
)

# Guards additions to `_client_handles` against the walk over it when a session is cloned.
_handles_lock = threading.Lock()


class RemoteBroadcast:
    """A variable on the server, reached through any open session that holds it."""

    def __init__(self, broadcast_id: int, client: "SparkConnectClient") -> None:
        self._id = broadcast_id
        self._holders = [client]

    def share(self, parent: "SparkConnectClient", clone: "SparkConnectClient") -> None:
        if parent in self._holders:
            self._holders = [*self._open_holders(), clone]

    def unpersist(self, blocking: bool) -> None:
        command = proto.UnpersistBroadcastCommand(broadcast_id=self._id, blocking=blocking)
        self._send(proto.Command(unpersist_broadcast_command=command))

    def destroy(self, blocking: bool) -> None:
        command = proto.DestroyBroadcastCommand(broadcast_id=self._id, blocking=blocking)
        self._send(proto.Command(destroy_broadcast_command=command))

    def _open_holders(self) -> list["SparkConnectClient"]:
        return [client for client in self._holders if not client.is_closed]

    def _send(self, command: proto.Command) -> None:
        # With no session left open, the server has freed the variable already.
        for client in self._open_holders():
            try:
                client.execute_command(command)
                return
            except PySparkException as error:
                # A client learns that its session has expired only by using it.
                if not condition_of(error).startswith("INVALID_HANDLE.SESSION_"):
                    raise


class _ClassSparingUnpickler(pickle.Unpickler):
    """
    Reads a pickle in the process that wrote it. There cloudpickle reuses a class that it pickled by
    value, such as one of ``__main__``, and would reset its attributes to the pickled ones.
    """

    def __init__(self, pickled: bytes) -> None:
        super().__init__(io.BytesIO(pickled))
        with cloudpickle._DYNAMIC_CLASS_TRACKER_LOCK:
            self._existing: set[type] = set(cloudpickle._DYNAMIC_CLASS_TRACKER_BY_CLASS)

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        if found is not class_setstate:
            return found
        existing = self._existing  # Capturing self would keep the pickle alive in a cycle.
        return lambda cls, state: cls if cls in existing else found(cls, state)


class Broadcast(BroadcastRef[T]):
    """
    A broadcast variable made by :meth:`SparkSession.broadcast`. Read it through :attr:`value`.

    As on classic Spark, :attr:`value` is a copy, taken when the value was broadcast.
    """

    def __init__(
        self,
        broadcast_id: int,
        client: "SparkConnectClient",
        pickled: bytes,
        nested: Iterable[BroadcastRef[Any]],
    ) -> None:
        super().__init__(broadcast_id)
        self._remote = RemoteBroadcast(broadcast_id, client)
        self._pickled: Optional[bytes] = pickled
        self._nested = list(nested)  # Unpickling finds these only while they are referenced.
        self._destroyed = False
        self._load_lock = threading.Lock()

    def destroy(self, blocking: bool = False) -> None:
        super().destroy(blocking)
        self._destroyed = True
        self._pickled = None

    def _load(self) -> T:
        with self._load_lock:
            if "value" not in self.__dict__:
                pickled = self._pickled
                if pickled is None:
                    raise self._not_found()
                self.__dict__["value"] = _ClassSparingUnpickler(pickled).load()
                self._pickled = None
            return self.__dict__["value"]

    def _on_server(self, operation: str) -> RemoteBroadcast:
        if self._destroyed:
            raise self._not_found()
        return self._remote


def create_broadcast(client: "SparkConnectClient", value: T) -> Broadcast[T]:
    _require_server_support(client)
    with _recording() as nested:
        pickled = CloudPickleSerializer().dumps(value)
    create = proto.CreateBroadcastCommand(
        artifact_hash=_upload(client, pickled),
        value_type=proto.BROADCAST_VALUE_TYPE_PYTHON,
        broadcast_ids=list(nested),
    )
    results = client.execute_command(proto.Command(create_broadcast_command=create))[1]
    broadcast_id = results["create_broadcast_result"].broadcast_id
    handle: Broadcast[T] = Broadcast(broadcast_id, client, pickled, nested.values())
    with _handles_lock:
        _client_handles[broadcast_id] = handle
    return handle


def list_broadcasts(client: "SparkConnectClient") -> list[BroadcastInfo]:
    _require_server_support(client)
    command = proto.Command(list_broadcasts_command=proto.ListBroadcastsCommand())
    results = client.execute_command(command)[1]
    entries = results["list_broadcasts_result"].broadcasts
    return [BroadcastInfo(entry.broadcast_id, entry.size) for entry in entries]


def share_with_clone(parent: "SparkConnectClient", clone: "SparkConnectClient") -> None:
    """Lets the parent's handles reach the server through the clone, once the parent has closed."""
    with _handles_lock:
        for handle in _client_handles.values():
            assert isinstance(handle, Broadcast)
            handle._remote.share(parent, clone)


def advice_on_size(error: grpc.Call) -> str:
    """What to add to the text of an error, if it says that a request was too large."""
    details = error.details() or ""
    too_large = "Sent message larger than max" in details or "exceeds maximum size" in details
    if error.code() != grpc.StatusCode.RESOURCE_EXHAUSTED or not too_large:
        return ""
    return (
        "\nIf a function in the query captures a large value, send the value once with "
        "spark.broadcast(value), and capture the handle instead."
    )


def _require_server_support(client: "SparkConnectClient") -> None:
    """Asks first, since an older server would keep the upload and then fail obscurely."""
    if not RuntimeConf(client).isModifiable(_VIA_SPARK_CONTEXT):
        raise PySparkNotImplementedError(None, "BROADCAST_NOT_SUPPORTED_BY_SERVER", {})


def _upload(client: "SparkConnectClient", pickled: bytes) -> str:
    digest = hashlib.sha256(pickled).hexdigest()
    artifact = Artifact(_ARTIFACT_PREFIX + digest, InMemory(pickled))
    manager = client._artifact_manager
    try:
        for attempt in client._retrying():
            with attempt:
                manager._request_add_artifacts(manager._add_artifacts([artifact]))
    except Exception as error:
        client._handle_error(error)
    return digest


class BroadcastOnlySparkContext:
    """What ``spark.sparkContext`` gives when ``spark.connect.broadcast.viaSparkContext`` is on."""

    def __init__(self, client: "SparkConnectClient") -> None:
        self._client = client

    def broadcast(self, value: T) -> Broadcast[T]:
        """The same as :meth:`SparkSession.broadcast`."""
        return create_broadcast(self._client, value)

    def __getattr__(self, name: str) -> NoReturn:
        raise PySparkAttributeError(
            None,
            "JVM_ATTRIBUTE_NOT_SUPPORTED",
            {"attr_name": f"sparkContext.{name}"},
        )


def spark_context(client: "SparkConnectClient") -> BroadcastOnlySparkContext:
    """Serves ``spark.sparkContext``, which is missing unless the session has asked for it."""
    try:
        if _via_spark_context(client):
            return BroadcastOnlySparkContext(client)
    except grpc.RpcError as error:
        raise no_spark_context(_ADVICE) from error
    raise no_spark_context(_ADVICE)


def _via_spark_context(client: "SparkConnectClient") -> bool:
    # Libraries probe the attribute with hasattr, which must not sit through minutes of retries.
    if client.is_closed:
        return False
    request = client._config_request_with_metadata()
    request.operation.get_with_default.pairs.add(key=_VIA_SPARK_CONTEXT, value="false")
    response = client._stub.Config(
        request, metadata=client._builder.metadata(), timeout=_CONF_TIMEOUT_SECONDS
    )
    return any(pair.value.strip().lower() == "true" for pair in response.pairs)
