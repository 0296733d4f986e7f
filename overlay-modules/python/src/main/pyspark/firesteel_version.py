"""Keeps a worker or a driver from working with a JVM of another build."""

import os
import pkgutil
from typing import Any

VERSION = (pkgutil.get_data("pyspark", "FIRESTEEL_VERSION") or b"").decode().strip()

# A JVM that has a version gives it to the workers that it starts.
_STARTED_BY = os.environ.get("SPARK_FIRESTEEL_VERSION")


def require_same_jvm() -> None:
    _require(_STARTED_BY, "worker", "Install the same Firesteel for both.")


def require_same_gateway(jvm: Any) -> None:
    # Py4J takes a name that it cannot find for a package's.
    found = jvm.org.apache.spark.firesteel.FiresteelVersion.VERSION
    fix = "Unset SPARK_HOME, or point it at the same Firesteel."
    _require(found if isinstance(found, str) else None, "driver", fix)


def _require(jvm_version: "str | None", role: str, fix: str) -> None:
    if jvm_version != VERSION:
        raise RuntimeError(
            f"The Python {role} runs {VERSION}, from {os.path.dirname(__file__)}, but the JVM runs "
            f"{jvm_version or 'stock Spark or firesteel.1'}. {fix}"
        )
