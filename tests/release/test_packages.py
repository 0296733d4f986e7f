"""The pip and Maven packages that `dist` writes beside the tarball."""

import base64
import csv
import hashlib
import shutil
import zipfile
from pathlib import Path

import pyspark
import pytest

from support.checkouts import ROOT, Checkout
from support.lines import has, since
from support.servers import connect_server
from support.users import User

SPARK = pyspark.__version__
needs_scala = pytest.mark.skipif(
    not has("broadcast, Scala"), reason="this line has no Scala client"
)


def wheel_of(project, tarball):
    (wheel,) = tarball.parent.glob(f"{project}-{SPARK}+firesteel.*-py3-none-any.whl")
    return wheel


@pytest.fixture
def user(tmp_path):
    yield User(tmp_path)
    shutil.rmtree(tmp_path)


@pytest.mark.parametrize(
    "project", ["pyspark", pytest.param("pyspark_client", marks=since("4.0", "a thin client"))]
)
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
def test_the_full_package_runs_the_examples(user, tarball, spark_home):
    requirements = spark_home / "python/requirements.txt"
    extra = "pipelines" if has("pipelines") else "connect"
    user.install(f"{wheel_of('pyspark', tarball)}[{extra}]", "-c", requirements)
    assert f"Version: {SPARK}+firesteel." in user.run("pip", "show", "pyspark")
    installed = Path(user.run("find_spark_home.py").strip())
    assert installed.is_relative_to(user.folder.resolve())
    user.check_examples(installed)


@pytest.mark.slow
@since("4.0", "a thin client")
def test_the_thin_client_runs_the_examples_with_no_jvm(user, tarball, spark_home):
    user.install(wheel_of("pyspark_client", tarball), "-c", spark_home / "python/requirements.txt")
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
    assert "ColumnarArrowEvalPython" in clone.output_of("demo")
