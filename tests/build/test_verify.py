"""`verify` on the real tarball. The build tool's own tests try each kind of tampering."""

import io
import re
import tarfile
import zipfile
from fnmatch import fnmatch

import pytest

from support.lines import has


def test_our_tarball_is_accounted_for(checkout):
    listing = checkout.output_of("verify")
    expected = [
        r"distribution +changed +RELEASE",
        r"columnar-udf +added +jars/spark-sql_\S+/ColumnarArrowEvalPythonExec\.class",
        r"compare +added +jars/firesteel-compare_\S+\.jar",
        r"version +added +jars/spark-core_\S+/firesteel/version\.txt",
        r"worker +changed +python/lib/pyspark\.zip!/pyspark/daemon\.py",
        r"columnar-udf,([a-z]+,)?pandas-fixes,\S*worker +changed +\S+\.zip!/pyspark/worker\.py",
    ]
    if has("pipelines"):
        expected += [
            r"broadcast +added +jars/connect-repl/spark-connect-broadcast-shim_\S+\.jar",
            r"broadcast,context,pipelines +changed +jars/\S+/SparkConnectPlanner\.class",
            r"context +added +python/lib/pyspark\.zip!/pyspark/sql/classic_rdd\.py",
            r"expectations,pipelines +changed +jars/spark-connect_\S+/proto/PipelineCommand\.class",
        ]
    for line in expected:
        assert re.search(f"^{line}$", listing, re.MULTILINE), line
    assert listing.endswith(", all accounted for.\n")

    lock = (checkout.root / "upstream.lock").read_text()
    tables = re.findall(rf'"{checkout.line}"\.borrowed\."(.+)"\]\n((?:.+\n)+)', lock)
    borrowed = {f"{m}/{file}" for m, table in tables for file in re.findall('"(src/.+?)"', table)}
    assert set(re.findall(r"(?m)^SOURCE  borrowed  (\S+) .* compiles to ", listing)) == borrowed


def flipped(content):
    return content[:-1] + bytes([content[-1] ^ 1])


def with_flipped_entry(jar, suffix):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(jar)) as source, zipfile.ZipFile(result, "w") as target:
        for entry in source.infolist():
            content = source.read(entry)
            target.writestr(entry, flipped(content) if entry.filename.endswith(suffix) else content)
    return result.getvalue()


def repack(tarball, copy, edits):
    """Each edit maps the content of the files that its pattern matches, or drops them with None."""
    with tarfile.open(tarball) as source, tarfile.open(copy, "w:gz", compresslevel=0) as target:
        for member in source:
            content = source.extractfile(member).read()
            for pattern, edit in edits.items():
                if fnmatch(member.name, pattern):
                    content = edit(content)
            if content is not None:
                member.size = len(content)
                target.addfile(member, io.BytesIO(content))
        target.addfile(tarfile.TarInfo(f"{tarball.stem}/jars/extra.jar"))


@pytest.mark.slow
def test_a_tampered_copy_fails_on_just_what_was_done_to_it(
    checkout, tarball, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    edits = {
        "*/bin/beeline": lambda _: None,
        "*/jars/commons-io-*": lambda jar: with_flipped_entry(jar, "/IOUtils.class"),
        "*/jars/spark-core_*": lambda jar: jar + b"hidden",
        "*/jars/spark-sql_*": lambda jar: with_flipped_entry(jar, "/buffer/Chunk.class"),
        "*/python/pyspark/worker.py": flipped,
    }
    repack(tarball, "my copy.tgz", edits)
    result = checkout.run("verify", "my copy.tgz")
    (tmp_path / "my copy.tgz").unlink()

    assert result.returncode == 1
    assert "my copy.tgz is not the official release plus" in result.stderr
    expected = [
        "removed  bin/beeline",
        "changed  jars/commons-io-*.jar!/*/IOUtils.class",
        "added    jars/extra.jar",
        "changed  jars/spark-core_*.jar  (bytes outside its entries)",
        "added    jars/spark-sql_*/Chunk.class  (not as this checkout builds it)",
        "changed  python/pyspark/worker.py  (not as this checkout builds it)",
    ]
    lines = re.findall("^UNACCOUNTED  (.*)", result.stdout, re.MULTILINE)
    for line, pattern in zip(lines, expected):
        assert fnmatch(line, pattern)
    assert len(lines) == len(expected)


@pytest.mark.slow
def test_a_download_that_was_cut_short_is_named(checkout, tarball, tmp_path):
    with tarball.open("rb") as whole:
        (tmp_path / "part.tgz").write_bytes(whole.read(10_000_000))
    assert "cut short" in checkout.error_of("verify", tmp_path / "part.tgz")


@pytest.mark.slow
def test_another_spark_version_is_named(checkout, tmp_path):
    with tarfile.open(tmp_path / "old.tgz", "w:gz") as old:
        old.addfile(tarfile.TarInfo("firesteel-2.4.8-bin/RELEASE"))
    assert "which is of Spark 2.4.8" in checkout.error_of("verify", tmp_path / "old.tgz")
