"""The pip and Maven packages that `dist` writes beside the tarball."""

import base64
import csv
import email
import hashlib
import shutil
import zipfile
from pathlib import Path

import pyspark
import pytest
from packaging.requirements import Requirement

from support.checkouts import ROOT, Checkout
from support.lines import HAS_CONNECT, LINE, has, since
from support.servers import connect_server
from support.users import User

SPARK = pyspark.__version__
needs_scala = pytest.mark.skipif(
    not has("broadcast, Scala"), reason="this line has no Scala client"
)
PROJECTS = ["pyspark", pytest.param("pyspark_client", marks=since("4.0", "a thin client"))]

PANDAS_JOB = """
import sys

import pyspark.pandas as ps
from pyspark.sql import SparkSession

builder = SparkSession.builder.config("spark.ui.enabled", "false")
spark = builder.config("spark.sql.ansi.enabled", "false").config(*sys.argv[1:]).getOrCreate()
groups = spark.range(4).selectExpr("id", "string(id % 2) AS kind").groupBy("kind")
same = groups.applyInPandas(lambda group: group, "id long, kind string")
print(same.toPandas()["id"].sum(), ps.range(4)["id"].sum())
"""


def wheel_of(project, tarball):
    (wheel,) = tarball.parent.glob(f"{project}-{SPARK}+firesteel.*-py3-none-any.whl")
    return wheel


@pytest.fixture
def user(tmp_path):
    yield User(tmp_path)
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize("project", PROJECTS)
def test_a_wheel_admits_the_tested_libraries_and_not_their_next_major(project, tarball, spark_home):
    with zipfile.ZipFile(wheel_of(project, tarball)) as wheel:
        (name,) = (name for name in wheel.namelist() if name.endswith(".dist-info/METADATA"))
        metadata = email.message_from_bytes(wheel.read(name))
    pins = map(Requirement, (spark_home / "python/requirements.txt").read_text().splitlines())
    tested = {p.name: str(p.specifier)[2:] for p in pins if not p.marker or p.marker.evaluate()}
    extra = {"extra": "pipelines" if has("pipelines") else "connect"}
    needed = map(Requirement, metadata.get_all("Requires-Dist"))
    admitted = {r.name: r.specifier for r in needed if not r.marker or r.marker.evaluate(extra)}
    assert tested.keys() <= admitted.keys()
    for library, version in tested.items():
        assert version in admitted[library]
        assert str(int(version.partition(".")[0]) + 1) not in admitted[library]
    assert f"# Requires-Python: {metadata['Requires-Python']}\n" in (
        (ROOT / f"requirements/{LINE}.in").read_text()
    )


@pytest.mark.parametrize("project", PROJECTS)
def test_a_wheel_records_each_of_its_files(project, tarball):
    with zipfile.ZipFile(wheel_of(project, tarball)) as wheel:
        (record,) = (name for name in wheel.namelist() if name.endswith(".dist-info/RECORD"))
        rows = {name: rest for name, *rest in csv.reader(wheel.read(record).decode().splitlines())}
        assert rows.pop(record) == ["", ""]
        assert {*rows, record} == set(wheel.namelist())
        for name, row in rows.items():
            content = wheel.read(name)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode()
            assert row == [f"sha256={digest.rstrip('=')}", str(len(content))]
    assert "pyspark/fast_worker/task.py" in rows
    assert any(name.endswith(".jar") for name in rows) == (project == "pyspark")


@pytest.mark.slow
@pytest.mark.timeout(1500)
def test_the_full_package_runs_the_examples(user, tarball, spark_home):
    extra = "pipelines" if has("pipelines") else "connect"
    user.install(f"{wheel_of('pyspark', tarball)}[{extra}]")
    where = ["spark.remote" if HAS_CONNECT else "spark.master", "local[1]"]
    assert user.run("python", "-c", PANDAS_JOB, *where, SPARK_TESTING="1").split()[-2:] == [
        "6",
        "6",
    ]
    assert f"Version: {SPARK}+firesteel." in user.run("pip", "show", "pyspark")
    installed = Path(user.run("find_spark_home.py").strip())
    assert installed.is_relative_to(user.folder.resolve())
    user.check_examples(installed)
    report = user.run("firesteel-compare", installed / "examples/python_udf.py", "flights.csv")
    assert "by columns: ArrowEvalPython minutes_made_up" in report


@pytest.mark.slow
@since("4.0", "a thin client")
def test_the_thin_client_runs_the_examples_with_no_jvm(user, tarball, spark_home):
    user.install(wheel_of("pyspark_client", tarball))
    with connect_server() as server:
        user.check_examples(spark_home, SPARK_REMOTE=server.url, PATH=f"{user.folder}/venv/bin")


@pytest.mark.slow
@needs_scala
def test_a_maven_project_builds_against_the_client(user, tarball):
    shutil.copytree(Path(__file__).parent / "maven-client", user.folder, dirs_exist_ok=True)
    # A repository of its own keeps these jars from passing for a release.
    maven = ["mvn", "--batch-mode", f"-Dmaven.repo.local={user.folder}/repository"]
    for pom in tarball.parent.glob(f"*-{SPARK}-firesteel.*.pom"):
        jar = pom.with_suffix(".jar")
        user.run(*maven, "install:install-file", f"-Dfile={jar}", f"-DpomFile={pom}")
    user.run(*maven, f"-Dfiresteel.version={SPARK}{pom.stem.partition(SPARK)[2]}", "package")
    java = ["java", "--add-opens=java.base/java.nio=ALL-UNNAMED", "-cp", "target/*"]
    with connect_server() as server:
        assert "[EWR, JFK]" in user.run(*java, "Airports", server.url, "target/airports.jar")


@pytest.mark.slow
@pytest.mark.timeout(1500)
def test_a_fresh_clone_builds_the_same_files_and_runs_the_examples(user, checkout, tarball):
    if user.run("git", "-C", ROOT, "status", "--porcelain"):
        pytest.skip("a clone would lack the checkout's uncommitted changes")
    clone = Checkout(user.folder / "zoë's firesteel", checkout.line)
    user.run("git", "clone", ROOT.as_uri(), clone.root)
    clone.output_of("dist")
    built = list(clone.root.glob("dist/*"))
    assert f"{tarball.name}.sha512" in [file.name for file in built]
    for file in built:
        user.run("cmp", file, tarball.with_name(file.name))
    assert "Both found the same" in clone.output_of("demo")
