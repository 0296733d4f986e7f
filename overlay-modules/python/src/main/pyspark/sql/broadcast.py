"""
The part of Spark Connect's broadcast variables that Python workers import too. It needs neither
gRPC, which a worker may lack, nor ``pyspark.core``, which a client may lack.
"""

import threading
from collections.abc import Iterator, MutableSequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from pyspark.errors import PySparkRuntimeError
from pyspark.sql.broadcast_shims import classic_broadcast

__all__ = ["BroadcastInfo"]

T = TypeVar("T")


class BroadcastInfo(NamedTuple):
    """A live broadcast variable: its handle's ``id``, and the bytes of its serialized value."""

    id: int
    size: int


class BroadcastRef(Generic[T]):
    """
    A broadcast variable as a worker sees it.

    The value is looked up when it is first read, not when the function is unpickled, because
    streaming workers get their function ahead of its variables.
    """

    def __init__(self, broadcast_id: int) -> None:
        self._id = broadcast_id

    @property
    def id(self) -> int:
        """The id by which the server knows the variable."""
        return self._id

    @cached_property
    def value(self) -> T:
        """The value that was broadcast."""
        return self._load()

    def unpersist(self, blocking: bool = False) -> None:
        """Frees the executors' copies. They fetch the value again when they next need it."""
        self._on_server("unpersisted").unpersist(blocking)

    def destroy(self, blocking: bool = False) -> None:
        """Frees the value everywhere. The variable cannot be used afterwards."""
        self._on_server("destroyed").destroy(blocking)

    def _load(self) -> T:
        try:
            return classic_broadcast(self._id).value
        except FileNotFoundError as error:
            raise self._not_found() from error

    def _on_server(self, operation: str) -> Any:
        """A ``foreachBatch`` function has a session to reach the server by. A task has none."""
        from pyspark.sql.utils import is_remote
        from pyspark.taskcontext import TaskContext

        if TaskContext.get() is not None or not is_remote():
            raise PySparkRuntimeError(
                None,
                "INVALID_BROADCAST_OPERATION",
                {"operation": operation},
            )
        from pyspark.sql.connect.broadcast import RemoteBroadcast
        from pyspark.sql.connect.session import SparkSession

        return RemoteBroadcast(self._id, SparkSession.active().client)

    def _not_found(self) -> PySparkRuntimeError:
        return PySparkRuntimeError(None, "BROADCAST_NOT_FOUND", {"id": str(self._id)})

    def __reduce__(self) -> tuple[Any, ...]:
        recorded = getattr(_pickling, "recorded", None)
        if recorded is not None:
            recorded[self._id] = self
        return _from_id, (self._id,)

    def __repr__(self) -> str:
        return f"Broadcast({self._id})"


_pickling = threading.local()

# The handles that this process made as a client.
_client_handles: "WeakValueDictionary[int, BroadcastRef[Any]]" = WeakValueDictionary()


def _from_id(broadcast_id: int) -> BroadcastRef[Any]:
    """Pickles name this function, so its name and module are wire format."""
    return _client_handles.get(broadcast_id) or BroadcastRef(broadcast_id)


@contextmanager
def _recording() -> Iterator[dict[int, BroadcastRef[Any]]]:
    """Collects, by id, the handles that this thread pickles within the block."""
    outer = getattr(_pickling, "recorded", None)
    _pickling.recorded = {}
    try:
        yield _pickling.recorded
    finally:
        _pickling.recorded = outer


def dumps_function(function: Any, broadcast_ids: MutableSequence[int]) -> bytes:
    """Pickles a function, and sets ``broadcast_ids`` to the variables that it holds."""
    from pyspark.serializers import CloudPickleSerializer

    with _recording() as handles:
        pickled: bytes = CloudPickleSerializer().dumps(function)
    broadcast_ids[:] = list(handles)
    return pickled
