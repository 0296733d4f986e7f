import unittest

import pyspark.sql.connect.proto as pb2
from pyspark.pipelines.query_function_views import Timeline, Views
from pyspark.sql.connect import plan


def create(views, name, rows):
    numbers = plan.Range(0, rows, 1).plan(None)
    views.create(pb2.CreateDataFrameViewCommand(name=name, input=numbers, replace=True))


def attached(timeline, query):
    relation = query.plan(None)
    timeline.attach(relation)
    aliases = [reference.subquery_alias for reference in relation.with_relations.references]
    return {alias.alias: alias.input.range.end for alias in aliases}


class ViewTests(unittest.TestCase):
    def test_a_plan_gets_the_views_of_its_moment_and_its_function(self):
        timeline = Timeline()
        mine, theirs = Views(timeline), Views(timeline)
        with mine.shown():
            before = plan.Read("v")
            create(mine, "v", 1)
            first = plan.Read("v")
        with theirs.shown():
            other = plan.Read("v")
        with mine.shown():
            resumed = plan.SQL("FROM V")
            create(mine, "v", 2)
            second = plan.Read("v")
        found = [attached(timeline, query) for query in (before, first, other, resumed, second)]
        self.assertEqual(found, [{}, {"v": 1}, {}, {"v": 1}, {"v": 2}])

    def test_a_plan_gets_only_those_that_it_can_name(self):
        timeline = Timeline()
        views = Views(timeline)
        with views.shown():
            create(views, "v1", 1)
            create(views, "`v``10`", 10)
            self.assertEqual(attached(timeline, plan.SQL("FROM `v``10`, v11")), {"v`10": 10})
            self.assertEqual(attached(timeline, plan.SQL("SELECT identifier FROM t")), {})
            computed = plan.SQL("FROM IDENTIFIER('v' || 1)")
            self.assertEqual(attached(timeline, computed), {"v1": 1, "v`10": 10})
