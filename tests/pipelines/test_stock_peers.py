"""Either side works with the official release on the other."""

import pytest

from support.servers import connect_server

PLAIN = """
    @dp.materialized_view
    def totals():
        return spark.table("trips").fillna(0).groupBy("city").agg(F.sum("km").alias("km"))
"""


def test_a_stock_client_with_our_server(trips, server, stock_home):
    project = trips(PLAIN)
    client = project.launch(server.url, stock_home, "run")
    output, _ = client.communicate(timeout=120)
    assert client.returncode == 0, output
    assert project.rows("totals") == [("oslo", 38), ("rome", 12)]


@pytest.mark.slow
def test_our_client_with_a_stock_server(trips, spark_home, stock_home):
    def outcome(code):
        project = trips(code)
        project.database = "default"
        client = project.launch(server.url, spark_home, "dry-run")
        return client.communicate(timeout=120)[0]

    with connect_server(spark_home=stock_home) as server:
        assert "Run is COMPLETED" in outcome(PLAIN.replace(".fillna(0)", ""))
        analysing = PLAIN.replace(".fillna(0)", ".transform(lambda df: df.select(df.columns))")
        assert "ATTEMPT_ANALYSIS_IN_PIPELINE_QUERY_FUNCTION" in outcome(analysing)
        checked = PLAIN.replace(".fillna(0)", "").replace("@", "@dp.expect('far', 'km > 9')\n    @")
        assert "[PIPELINE_EXPECTATIONS_NOT_SUPPORTED]" in outcome(checked)
