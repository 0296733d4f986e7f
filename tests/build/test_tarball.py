"""What is in the tarball, beside the official release."""

import filecmp
import hashlib
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def tarball(checkout):
    return Path(checkout.output_of("dist").rstrip("\n"))


def entries(archive):
    with zipfile.ZipFile(archive) as contents:
        return {entry.filename: entry.CRC for entry in contents.infolist()}


def test_the_checksum_file_is_what_sha512sum_writes(tarball):
    digest = hashlib.sha512(tarball.read_bytes()).hexdigest()
    assert Path(f"{tarball}.sha512").read_text() == f"{digest}  {tarball.name}\n"


def test_tar_reads_it_and_finds_one_folder(tarball):
    names = subprocess.check_output(["tar", "tzf", tarball], text=True).splitlines()
    assert {name.partition("/")[0] for name in names} == {tarball.stem}
    expected = ["RELEASE", "LICENSE", "NOTICE", "bin/spark-submit", "examples/python_udf.py"]
    assert {f"{tarball.stem}/{name}" for name in expected} <= set(names)


def test_a_build_with_nothing_changed_writes_nothing(checkout, tarball):
    before = tarball.stat().st_mtime_ns
    assert "Compiling" not in checkout.run().stderr
    assert tarball.stat().st_mtime_ns == before


def test_only_sparks_own_jars_change_and_they_lose_no_entry(spark_home, stock_home):
    jars = [jar.relative_to(stock_home) for jar in stock_home.glob("jars/**/*.jar")]
    _, changed, missing = filecmp.cmpfiles(stock_home, spark_home, jars, shallow=False)
    assert not missing
    assert any(jar.name.startswith("spark-sql_") for jar in changed)
    for jar in changed:
        assert jar.name.startswith("spark-")
        official, ours = entries(stock_home / jar), entries(spark_home / jar)
        assert official.keys() <= ours.keys()
        assert official["META-INF/MANIFEST.MF"] == ours["META-INF/MANIFEST.MF"]


def test_workers_import_the_same_python_as_the_driver(spark_home):
    python = spark_home / "python"
    modules = [path for path in python.glob("pyspark/**/*.py") if path.name != "shell.py"]
    assert modules
    with zipfile.ZipFile(python / "lib/pyspark.zip") as workers:
        for module in modules:
            assert workers.read(str(module.relative_to(python))) == module.read_bytes(), module


@pytest.mark.parametrize("flags", [[], ["--stock"]])
def test_env_selects_a_spark_and_the_pinned_python(checkout, flags):
    exports = checkout.output_of("env", *flags)
    names = [line.partition("=")[0] for line in exports.splitlines()]
    assert names == [f"export {n}" for n in ("SPARK_HOME", "PATH", "PYTHONPATH", "PYSPARK_PYTHON")]

    probe = """
        echo "$SPARK_HOME"; command -v spark-submit
        python -c 'import pyspark, sys; print(pyspark.__file__, sys.prefix, sep="\\n")'
    """
    output = subprocess.check_output(["bash", "-c", exports + probe], text=True)
    home, submit, pyspark, prefix = map(Path, output.splitlines())
    assert submit == home / "bin/spark-submit"
    assert pyspark == home / "python/pyspark/__init__.py"
    assert prefix == Path(sys.prefix)
    assert ("Firesteel" in (home / "RELEASE").read_text()) == (not flags)
