"""`dist --base`, on a tarball laid out like Apache's and made of the release's own files."""

import shutil
import subprocess
import tarfile
from pathlib import Path

import pyspark
import pytest

from support.users import User

NAME = f"spark-{pyspark.__version__}-bin-test"
EXTRAS = {
    "LICENSE": "the binary licence\n",
    "NOTICE": "the binary notice\n",
    "R/lib/SparkR/DESCRIPTION": "Package: SparkR\n",
    "conf/spark-env.sh.template": "# the official template\n",
    "kubernetes/dockerfiles/spark/Dockerfile": "FROM scratch\n",
    "sbin/start-master.sh": "# the official script\n",
}


@pytest.fixture
def official(spark_home, tmp_path):
    """The files, to be changed at will and then packed."""
    home = shutil.copytree(spark_home.parent / "release", tmp_path / NAME)
    for name, text in EXTRAS.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    (home / "R/NOTICE").symlink_to("../NOTICE")
    yield home
    shutil.rmtree(tmp_path)


def packed(home):
    with tarfile.open(home.with_name("download.tgz"), "w:gz", compresslevel=0) as tar:
        tar.add(home, home.name)
    return tar.name


@pytest.mark.slow
def test_the_base_keeps_its_own_parts_and_gains_ours(checkout, official, tmp_path):
    base = packed(official)
    tarball = Path(checkout.output_of("dist", "--base", base).rstrip("\n"))
    try:
        assert tarball.name == f"{NAME.replace('spark', 'firesteel')}.tgz"
        assert "UNACCOUNTED" not in checkout.output_of("verify", tarball, "--base", base)
        assert "built with --base" in checkout.error_of("verify", tarball)
        subprocess.run(["tar", "xzf", tarball], cwd=tmp_path, check=True)
    finally:
        for output in tarball.parent.glob(f"{tarball.stem}.*"):
            output.unlink()

    home = tmp_path / tarball.stem
    for name in EXTRAS.keys() - {"LICENSE", "NOTICE"}:
        assert (home / name).read_text() == EXTRAS[name]
    assert (home / "R/NOTICE").read_text() == EXTRAS["NOTICE"]
    assert (home / "NOTICE").read_text().endswith(EXTRAS["NOTICE"])
    assert (home / "licenses/LICENSE-spark.txt").read_text() == EXTRAS["LICENSE"]
    submit = [
        str(home / "bin/spark-submit"),
        "--conf=spark.pyspark.python=" + shutil.which("python"),
    ]
    User(tmp_path).check_example("columnar UDF operator", home, *submit)


@pytest.mark.slow
def test_other_jars_are_refused_by_name(checkout, official):
    (changed,), (removed,) = (official.glob(f"jars/{n}-*.jar") for n in ("py4j", "scala-library"))
    changed.write_bytes(changed.read_bytes() + b"\0")
    removed.unlink()
    (official / "jars/extra.jar").write_bytes(b"")
    error = checkout.error_of("dist", "--base", packed(official))
    assert f"jars/{changed.name} has other bytes" in error
    assert f"jars/{removed.name} is missing" in error
    assert "jars/extra.jar is not in the release" in error


@pytest.mark.slow
def test_a_change_that_a_patch_would_undo_is_refused(checkout, official):
    (official / "python/pyspark/worker.py").write_text("# a vendor's own\n")
    assert "worker.py has other bytes" in checkout.error_of("dist", "--base", packed(official))


def test_what_is_no_spark_is_refused(checkout, tarball, tmp_path):
    page = tmp_path / "spark.tgz"
    assert "there is no such file" in checkout.error_of("dist", "--base", page)
    page.write_text("<html>Choose a mirror</html>")
    assert "no gzipped tarball" in checkout.error_of("dist", "--base", page)
    assert "its top folder is not named" in checkout.error_of("dist", "--base", tarball)
