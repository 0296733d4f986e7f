"""The parts of PySpark that broadcast variables use, and whose names depend on its version."""

import pickle
from functools import cached_property
from typing import IO, Any

from pyspark.broadcast import _broadcastRegistry, _from_id
from pyspark.cloudpickle import cloudpickle_fast
from pyspark.errors import PySparkException, PySparkNotImplementedError
from pyspark.serializers import read_int, read_long

class_setstate = cloudpickle_fast._class_setstate
classic_broadcast = _from_id


def condition_of(error: PySparkException) -> str:
    return error.getErrorClass() or ""


class _NoSparkContext(PySparkNotImplementedError, AttributeError):
    """The error that programs know from this version, and one that `hasattr` understands."""


def no_spark_context(advice: str) -> PySparkException:
    error = _NoSparkContext(None, "NOT_IMPLEMENTED", {"feature": "sparkContext()"})
    error.message += f" {advice}"  # type: ignore[attr-defined]
    return error


class _Received:
    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled

    @cached_property
    def value(self) -> Any:
        return pickle.loads(self._pickled)


def receive_broadcasts(infile: IO[bytes]) -> None:
    """Reads what BroadcastSendingRunner sends to a streaming worker."""
    for _ in range(read_int(infile)):
        broadcast_id = read_long(infile)
        blocks = iter(lambda: infile.read(read_int(infile)), b"")
        _broadcastRegistry[broadcast_id] = _Received(b"".join(blocks))
