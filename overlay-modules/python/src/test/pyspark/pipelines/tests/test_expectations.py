import unittest

from pyspark import pipelines as dp
from pyspark.errors import PySparkTypeError
from pyspark.pipelines.graph_element_registry import graph_element_registration_context


class Registry:
    def __init__(self):
        self.rules = {}

    def register_output(self, output):
        pass

    def register_flow(self, flow):
        pass

    def register_expectations(self, rules, name, *, of_table):
        added = [(rule.name, rule.action.value) for rule in rules]
        self.rules[name, of_table] = added + self.rules.get((name, of_table), [])


class ExpectationTests(unittest.TestCase):
    def test_rules_above_and_below_each_decorator(self):
        registry = Registry()
        decorators = [dp.table, dp.materialized_view, dp.temporary_view, dp.append_flow(target="t")]
        for decorator in decorators:
            with self.subTest(decorator), graph_element_registration_context(registry):

                @dp.expect("a", "true")
                @decorator
                @dp.expect_or_drop("b", "true")
                @dp.expect_all_or_fail({"c": "true"})
                def query():
                    raise NotImplementedError

                expected = [("a", "keep"), ("b", "drop"), ("c", "fail")]
                self.assertEqual(registry.rules.pop(("query", decorator is dp.table)), expected)

    def test_a_tables_rules(self):
        registry = Registry()
        with graph_element_registration_context(registry):
            dp.create_streaming_table("t", expect_all={}, expect_all_or_drop={"a": "true"})
            dp.create_streaming_table("plain")
        self.assertEqual(registry.rules, {("t", True): [("a", "drop")]})

    def test_a_function_with_rules_can_be_called_outside_a_pipeline(self):
        self.assertEqual(dp.expect("a", "true")(lambda: 7)(), 7)

    def test_wrong_types(self):
        for call in (
            lambda: dp.expect(1, "true"),
            lambda: dp.expect("a", None),
            lambda: dp.expect_all([("a", "true")]),
            lambda: dp.expect("a", "true")(None),
        ):
            with self.assertRaisesRegex(PySparkTypeError, "PIPELINE_EXPECTATION_WRONG_TYPE"):
                call()
