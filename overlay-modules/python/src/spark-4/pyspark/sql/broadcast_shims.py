"""The parts of PySpark that broadcast variables use, and whose names depend on its version."""

from typing import Any

from pyspark.cloudpickle import cloudpickle
from pyspark.errors import PySparkAttributeError, PySparkException
from pyspark.errors.utils import ErrorClassesReader

class_setstate = cloudpickle._class_setstate


def classic_broadcast(broadcast_id: int) -> Any:
    from pyspark.core.broadcast import _from_id  # A client may lack pyspark.core.

    return _from_id(broadcast_id)


def condition_of(error: PySparkException) -> str:
    return error.getCondition() or ""


def no_spark_context(advice: str) -> PySparkException:
    condition, parameters = "JVM_ATTRIBUTE_NOT_SUPPORTED", {"attr_name": "sparkContext"}
    message = ErrorClassesReader().get_error_message(condition, parameters)
    return PySparkAttributeError(f"{message} {advice}", condition, parameters)
