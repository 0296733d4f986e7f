"""Keeps a worker from serving a JVM of another build."""

import os
import pkgutil

VERSION = (pkgutil.get_data("pyspark", "FIRESTEEL_VERSION") or b"").decode().strip()

# A JVM that has a version gives it to the workers that it starts.
_JVM_VERSION = os.environ.get("SPARK_FIRESTEEL_VERSION", "stock Spark or firesteel.1")


def require_same_jvm() -> None:
    if _JVM_VERSION != VERSION:
        raise RuntimeError(
            f"The Python worker runs {VERSION}, from {os.path.dirname(__file__)}, but the JVM runs "
            f"{_JVM_VERSION}. Install the same Firesteel for both."
        )
