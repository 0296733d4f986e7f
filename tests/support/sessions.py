"""PySpark's own record of its sessions."""

import pytest
from pyspark.sql.connect.session import SparkSession


def make_active(spark: SparkSession, patch: pytest.MonkeyPatch) -> None:
    """A new Connect session does not replace the active one, which an earlier test may own."""
    patch.setattr(spark._active_session, "session", spark, raising=False)
