"""`export` on the real sources. ci/full runs `--check` for every feature."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.lines import LINE

pytestmark = [
    pytest.mark.slow,
    pytest.mark.timeout(1200),
    pytest.mark.skipif(LINE != "4.1", reason="the edits are to the files of 4.1"),
]

PROTOS = "sql/connect/common/src/main/protobuf/spark/connect"
STUBS = "python/pyspark/sql/connect/proto"


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True)


@pytest.fixture
def clone(copy, tmp_path):
    """A clone with the release's sources on `master`, under the release's tag."""
    tree = Path(copy.output_of("checkout").rstrip("\n"))
    folder = tmp_path / "my spark"
    git(tmp_path, "clone", "--quiet", "--no-checkout", tree, folder)
    git(folder, "checkout", "--quiet", "-b", "master", "upstream")
    git(folder, "tag", "v" + git(folder, "log", "-1", "--format=%s").split()[2])
    return folder


@contextmanager
def edited(file, old, new):
    original = file.read_text()
    assert old in original
    file.write_text(original.replace(old, new))
    try:
        yield
    finally:
        file.write_text(original)


def apply(clone, folder):
    git(clone, "am", "--quiet", *sorted(folder.rglob("*.patch")))


def test_an_export_onto_a_later_commit_takes_its_next_numbers(copy, clone, tmp_path):
    proto = clone / PROTOS / "pipelines.proto"
    last = "    optional spark.connect.Relation relation = 3;\n"
    first = "  message DefineFlowQueryFunctionResult {\n"
    assert last in proto.read_text()
    proto.write_text(proto.read_text().replace(first, first + "    bool later = 4;\n"))
    git(clone, "commit", "--quiet", "--all", "--message=Take a number")
    before = git(clone, "for-each-ref"), git(clone, "count-objects")
    export = [
        "export",
        "pipelines",
        "--out",
        tmp_path / "out",
        "--source",
        clone,
        "--onto",
        "master",
    ]

    assert "is no release" in copy.error_of(*export, "--check")
    copy.output_of(*export)

    assert (git(clone, "for-each-ref"), git(clone, "count-objects")) == before
    apply(clone, tmp_path / "out")
    program = (
        "from pyspark.sql.connect.proto import PipelineCommand as command;"
        "print(command.DefineFlowQueryFunctionResult.FAILURE_FIELD_NUMBER)"
    )
    number = subprocess.check_output([sys.executable, "-c", program], cwd=clone / "python")
    assert number == b"5\n"


def test_stubs_are_made_as_upstream_makes_them(copy, clone, tmp_path):
    copy.output_of("export", "broadcast", "--out", tmp_path / "out")
    apply(clone, tmp_path / "out")
    changes = git(clone, "diff", "--unified=0", "upstream", "--", f"{STUBS}/relations_pb2.py*")
    removed = re.findall(r"^-(?!--)\s*(.*)", changes, re.MULTILINE)
    assert "+    BROADCAST_IDS_FIELD_NUMBER" in changes
    assert [line for line in removed if not re.match(r"b'|_globals.*_(start|end) =", line)] == []


def test_the_whole_fork_has_the_hooks_of_the_source_tree(copy, clone, tmp_path):
    copy.output_of("export", "all", "--out", tmp_path / "out", "--source", clone)
    apply(clone, tmp_path / "out")
    differing = git(clone, "diff", "--name-only", "--diff-filter=MD", "origin/firesteel").split()
    left_out = ["log", "--format=", "--name-only", "--grep=^Feature: version", "origin/firesteel"]
    unexported = set(git(clone, *left_out).split())
    assert unexported < set(differing)
    assert {str(Path(name).parent) for name in set(differing) - unexported} == {STUBS}


def test_the_check_fails_on_code_that_does_not_compile(copy, tmp_path):
    (conf,) = copy.root.glob("overlay-modules/sql/src/main/**/FastWorkerConf.scala")
    with edited(conf, "def register", "def renamed"):
        result = copy.run("export", "worker", "--out", tmp_path, "--check")
    assert result.returncode == 1
    assert "value register is not a member" in result.stderr
    assert "01-worker-task-costs fails its check" in result.stderr
    assert "does not compile without what comes after it" in result.stderr


def test_the_check_fails_on_a_failing_test_and_resumes_and_leaves_the_build_alone(copy, tmp_path):
    tests = copy.root / "overlay-modules/python/src/test/pyspark/sql/tests/pandas"
    with edited(tests / "test_chunks.py", "assertEqual", "assertNotEqual"):
        result = copy.run("export", "pandas-fixes", "--out", tmp_path / "first", "--check")
    assert result.returncode == 1
    assert re.search(r"as shown above:\n +\S+\.test_chunks\n +The patched", result.stderr)

    result = copy.run("export", "pandas-fixes", "--out", tmp_path / "second", "--check")
    assert result.returncode == 0
    verdicts = re.findall(r"^(Skipping|Passed) (\d+)", result.stderr, re.MULTILINE)
    assert verdicts == [("Skipping", "01"), ("Passed", "02"), ("Passed", "03")]
    assert not (copy.root / "dist").exists()
    assert not list(copy.root.glob("overlay-modules/*/target"))


def test_the_check_fails_on_a_suite_that_does_not_run(copy, tmp_path):
    (suite,) = copy.root.glob("overlay-modules/sql/src/test/**/FixedWidthColumnSuite.java")
    with edited(suite, "class FixedWidthColumnSuite", "class Renamed"):
        result = copy.run("export", "columnar-core", "--out", tmp_path, "--check", "--only", "1")
    assert result.returncode == 1
    assert "FixedWidthColumnSuite, which did not run" in result.stderr
