import io
import os
import tempfile
import unittest
from contextlib import redirect_stdout
from pathlib import Path
from unittest import mock

import pyspark.sql.connect.proto as pb2
from pyspark import pipelines as dp
from pyspark.errors import PySparkException
from pyspark.pipelines import query_function_guard
from pyspark.pipelines.graph_element_registry import graph_element_registration_context
from pyspark.pipelines.spark_connect_graph_element_registry import SparkConnectGraphElementRegistry
from pyspark.pipelines.spark_connect_pipeline import (
    create_dataflow_graph,
    handle_pipeline_events,
    start_run,
)
from pyspark.testing import connectutils


# Imported by name, the base class would be collected too, and listen on every interface.
class QueryFunctionTests(connectutils.ReusedConnectTestCase):
    @classmethod
    def conf(cls):
        conf = super().conf().set("spark.ui.enabled", "false")
        return conf.set("spark.connect.grpc.binding.address", "127.0.0.1")

    @classmethod
    def setUpClass(cls):
        # With this set, the server takes a free port.
        environment = mock.patch.dict(os.environ, SPARK_TESTING="1")
        environment.start()
        cls.addClassCleanup(environment.stop)
        super().setUpClass()

    def dry_run(self, *query_functions):
        graph = create_dataflow_graph(self.spark, None, None, None)
        with graph_element_registration_context(
            SparkConnectGraphElementRegistry(self.spark, graph)
        ):
            for function in query_functions:
                dp.materialized_view(function)
        with tempfile.TemporaryDirectory() as folder:
            events = start_run(
                self.spark,
                graph,
                full_refresh=None,
                refresh=None,
                full_refresh_all=False,
                dry=True,
                storage=Path(folder).as_uri(),
            )
            handle_pipeline_events(events)

    def test_a_function_sees_the_schema_of_a_dataset_that_is_defined_later(self):
        seen = []

        def reader():
            seen.append(self.spark.table("source").columns)
            return self.spark.table("source").drop("id")

        def source():
            return self.spark.range(3).selectExpr("id", "id * 2 AS twice")

        self.dry_run(reader, source)
        self.assertEqual(seen, [["id", "twice"]])

    def test_a_function_that_needs_rows_is_refused(self):
        def counter():
            return self.spark.range(self.spark.table("source").count())

        def source():
            return self.spark.range(3)

        log = io.StringIO()
        with redirect_stdout(log), self.assertRaisesRegex(PySparkException, "errors: .*counter"):
            self.dry_run(counter, source)
        self.assertIn("PIPELINE_QUERY_FUNCTION.NEEDS_ROWS", log.getvalue())


class GuardTests(unittest.TestCase):
    def test_every_catalog_request_that_changes_something_is_refused(self):
        questions = ("current_", "list_", "get_", "is_")
        changes = {
            name
            for name in pb2.Catalog.DESCRIPTOR.fields_by_name
            if not name.startswith(questions) and not name.endswith("_exists")
        }
        refused = {*query_function_guard._ADVICE, *query_function_guard._MUTATIONS}
        # That one reaches only the function's own views.
        self.assertEqual(changes - refused, {"drop_temp_view"})
