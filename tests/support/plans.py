"""Builds random queries: sources, and Spark's operators below and above each kind of function."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

import pandas as pd
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.types import StructField, StructType

from support.udfs import FAMILIES, batch_rows, pandas_udf, pickled_udf

T = TypeVar("T")

# Every step keeps its input's columns, and folds what it computes into `mark`.
COLUMNS = {
    "id": "id",
    "n": "IF(id % 7 = 3, NULL, id % 11)",
    "x": "IF(id % 5 = 1, NULL, id / 8D)",
    "part": "int(id DIV 40)",
    "mark": "0",
    "key": "sha2(string(id DIV 3), 256)",
    "word": "IF(id % 6 = 1, NULL, concat(repeat('é', int(id % 4)), sha2(string(id DIV 3), 256)))",
    "list": "IF(id % 9 = 2, NULL, sequence(id, id + id % 3))",
}
# Only a cache of numbers has batches, and nested columns take other paths than flat ones.
WIDTHS = {"numbers": 5, "flat": 7, "nested": 8}

EXPRESSIONS = {
    "n": ["n + id", "n", "IF(n > 0, 100 DIV n, 0)", "x * n", "CAST(x AS decimal(20,3))"],
    "word": [
        "word",
        "regexp_replace(word, key, '*')",
        "regexp_extract(word, key, 0)",
        "translate(word, key, reverse(key))",
        "word LIKE concat('%', key)",
        "substring(word, 2, 9)",
    ],
    "list": ["size(list)", "array_max(list)", "aggregate(list, 0L, (sum, e) -> sum + e)"],
}
STATEFUL = ["rand(7)", "monotonically_increasing_id()", "spark_partition_id()"]


@dataclass(frozen=True)
class Plan:
    """A query, and how much Spark promises about where its rows are."""

    rows: DataFrame
    ordered: bool = True
    partitions_known: bool = True

    @property
    def nullable_schema(self) -> str:
        return ", ".join(f"{name} {kind}" for name, kind in self.rows.dtypes)

    def then(self, rows: DataFrame) -> "Plan":
        return replace(self, rows=rows)

    def marked(self, *values: "Column | str") -> "Plan":
        return self.then(self.rows.withColumn("mark", F.hash("mark", *values)))


def shuffled(rows: DataFrame) -> Plan:
    return Plan(rows, ordered=False, partitions_known=False)


def _summary(column: str) -> Column:
    def summary(values: pd.Series) -> str:
        return f"{values.dtype} {len(values)} {values.max()}"

    return pandas_udf(summary, "string")(column)


class RandomPlans:
    """The same random state builds the same query. `steps` names what went into it."""

    def __init__(self, random: Random, sources: Mapping[str, DataFrame]) -> None:
        self.random = random
        self.sources = sources
        self.steps: list[str] = []

    def pick(self, choices: Iterable[T]) -> T:
        choice = self.random.choice(list(choices))
        self.steps.append(getattr(choice, "__name__", str(choice)))
        return choice

    def query(self) -> Plan:
        plan = self.grow(self.scalar(self.grow(self.source(), 3)), 3)
        return self.pick([self.project, self.project, self.sort, self.totals])(plan)

    def source(self) -> Plan:
        plan = Plan(self.sources[self.pick(self.sources)])
        if self.random.random() < 0.25:
            plan = plan.then(plan.rows.union(self.sources[self.pick(self.sources)]))
        return plan

    def grow(self, plan: Plan, most: int) -> Plan:
        functions = [self.scalar, self.scalar_filter, self.iterator, self.pickled]
        functions += [self.map, self.map, self.grouped, self.cogrouped, self.aggregate, self.window]
        operators = [self.filter, self.filter, self.project, self.project, self.limit, self.limit]
        operators += [self.union, self.join, self.repartition, self.coalesce, self.sort]
        for _ in range(self.random.randint(0, most)):
            plan = self.pick(functions + operators)(plan)
        return plan

    def expression(self, plan: Plan) -> Column:
        usable = [sql for name in plan.rows.columns for sql in EXPRESSIONS.get(name, [])]
        return F.expr(self.pick(usable + STATEFUL * plan.partitions_known))

    def echo(self, values: Column) -> Column:
        return FAMILIES[self.pick(FAMILIES)](lambda value: value, "string")(values.cast("string"))

    def scalar(self, plan: Plan) -> Plan:
        field = plan.rows.schema[self.pick(name for name in plan.rows.columns if name != "list")]
        same = pandas_udf(lambda values: values, field.dataType)(field.name)
        plan = plan.then(plan.rows.withColumn(field.name, same))
        if plan.partitions_known and self.random.random() < 0.3:
            return plan.marked(batch_rows("id"))
        return plan.marked(self.echo(self.expression(plan)))

    def scalar_filter(self, plan: Plan) -> Plan:
        return plan.then(plan.rows.where(F.hash(self.echo(self.expression(plan))) % 4 != 0))

    def iterator(self, plan: Plan) -> Plan:
        def in_fives(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            for batch in batches:
                yield from (batch[start : start + 5] for start in range(0, len(batch), 5))

        return plan.marked(pandas_udf(in_fives, "string")(self.expression(plan).cast("string")))

    def pickled(self, plan: Plan) -> Plan:
        return plan.marked(pickled_udf(repr)(self.expression(plan)))

    def map(self, plan: Plan) -> Plan:
        method = getattr(plan.rows, self.pick(["mapInPandas", "mapInArrow"]))
        return plan.then(method(lambda batches: batches, plan.nullable_schema))

    def grouped(self, plan: Plan) -> Plan:
        groups = plan.rows.groupBy(self.pick(["part", "n", "id"]))
        method = self.pick(
            name for name in ("applyInPandas", "applyInArrow") if hasattr(groups, name)
        )
        schema: StructType | str = plan.nullable_schema
        if method == "applyInArrow":
            # Spark holds an Arrow result to whether its nested values are declared nullable.
            schema = StructType([StructField(f.name, f.dataType) for f in plan.rows.schema])
        return shuffled(getattr(groups, method)(lambda group: group, schema))

    def cogrouped(self, plan: Plan) -> Plan:
        other = self.source().rows.selectExpr("id % 12 AS k").groupBy("k")
        sides = plan.rows.groupBy("n").cogroup(other)

        def counted(left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
            return left.assign(mark=left["mark"] // 2 + len(right))

        return shuffled(sides.applyInPandas(counted, plan.nullable_schema))

    def aggregate(self, plan: Plan) -> Plan:
        totals = (
            self.source().rows.groupBy(F.expr("id % 11 AS k")).agg(_summary("x").alias("total"))
        )
        joined = plan.rows.join(totals, F.expr("n = k"), "left")
        return shuffled(shuffled(joined).marked("total").rows.select(plan.rows.columns))

    def window(self, plan: Plan) -> Plan:
        whole = Window.partitionBy("n")
        frame = [whole, whole.orderBy("id").rangeBetween(-20, 5)][self.pick([0, 1])]
        return shuffled(plan.marked(_summary("id").over(frame)).rows)

    def filter(self, plan: Plan) -> Plan:
        return plan.then(plan.rows.where(F.hash(self.expression(plan), "id") % 3 != 0))

    def project(self, plan: Plan) -> Plan:
        return plan.marked(self.expression(plan), self.expression(plan))

    def limit(self, plan: Plan) -> Plan:
        rows = (plan if plan.ordered else self.sort(plan)).rows
        # Which rows a limit takes from several partitions is open, unless it follows a sort.
        rows = rows.coalesce(1) if plan.ordered else rows
        return Plan(rows.limit(self.pick([1, 33, 90])))

    def union(self, plan: Plan) -> Plan:
        other = self.grow(self.source(), 1)
        return Plan(
            plan.rows.union(other.rows),
            plan.ordered and other.ordered and plan.partitions_known and other.partitions_known,
            plan.partitions_known and other.partitions_known,
        )

    def join(self, plan: Plan) -> Plan:
        other = self.grow(self.source(), 1).rows.selectExpr("id AS other_id", "mark AS other_mark")
        other = other.hint(self.pick(["broadcast", "merge", "shuffle_hash"]))
        joined = plan.rows.join(other, F.expr("id = other_id"), self.pick(["inner", "left"]))
        return shuffled(shuffled(joined).marked("other_mark").rows.select(plan.rows.columns))

    def repartition(self, plan: Plan) -> Plan:
        return shuffled(plan.rows.repartition(self.pick([1, 3]), "n"))

    def coalesce(self, plan: Plan) -> Plan:
        return plan.then(plan.rows.coalesce(1))

    def sort(self, plan: Plan) -> Plan:
        return Plan(plan.rows.orderBy(F.desc("id"), "mark"), partitions_known=False)

    def totals(self, plan: Plan) -> Plan:
        keys = ["n"][: self.pick([0, 1])]
        columns = [F.sum(F.hash(name)) for name in plan.rows.columns]
        return shuffled(plan.rows.groupBy(keys).agg(F.count("*"), F.max("mark"), *columns))
