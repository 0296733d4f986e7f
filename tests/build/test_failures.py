"""What a user sees when the machine, the lock or a download is wrong."""

import os
import re
import shutil

import pytest


@pytest.fixture
def edit_lock(copy):
    lock = copy.root / "upstream.lock"
    original = lock.read_text()

    def edit(pattern, replacement):
        edited = re.sub(pattern, replacement, original)
        assert edited != original
        lock.write_text(edited)

    yield edit
    lock.write_text(original)


def machine_with(folder, **programs):
    """An environment whose PATH has the shell, and these programs that only print a version."""
    for name in ("bash", "dirname"):
        (folder / name).symlink_to(shutil.which(name))
    for name, version in programs.items():
        (folder / name).write_text(f"#!/bin/sh\necho '{version}'\n")
        (folder / name).chmod(0o755)
    return {"PATH": str(folder)}


def test_every_missing_prerequisite_is_named(copy, tmp_path):
    error = copy.error_of(env=machine_with(tmp_path, git="git version 2.39.5"))
    assert re.findall(r"needs (\w+)", error) == ["JDK", "Maven", "Python"]
    assert "mvn was not found" in error


def test_every_old_prerequisite_is_named(copy, tmp_path):
    old = {"javac": "javac 1.8.0_402", "git": "git version 2.9.5", "python3": "Python 3.9.18"}
    error = copy.error_of(env=machine_with(tmp_path, mvn="Apache Maven 3.10.0", **old))
    assert re.findall(r"is version ([\d.]+)\.\n", error) == ["1.8.0", "2.9.5", "3.9.18"]


def test_a_malformed_lock_is_named(copy, edit_lock):
    edit_lock("commit = ", "commit ")
    error = copy.error_of(env={**os.environ, "LC_ALL": "C"})
    assert f"{copy.root}/upstream.lock.\ncause: line " in error


def test_a_wrong_commit_stops_every_run(copy, edit_lock):
    edit_lock(r'commit = "\w+"', f'commit = "{"0" * 40}"')
    for _ in range(2):
        assert "spark-version-info.properties says" in copy.error_of("env", "--stock")
    assert not (copy.root / "dist").exists()


def test_a_wrong_hash_names_the_file(copy, edit_lock):
    edit_lock(r'(spark-catalyst\S+:sources"\nsha256 = ")\w+', rf"\g<1>{'0' * 64}")
    error = copy.error_of("checkout")
    assert re.search(r"spark-catalyst\S+-sources.jar is not the file that upstream.lock", error)


def test_a_wrong_hash_from_pip_names_the_file(copy, edit_lock):
    # Any small source package serves, since its hash is checked before it is opened.
    edit_lock(r'pyspark==\S+"\nsha256 = "\w+', f'six==1.17.0"\nsha256 = "{"0" * 64}')
    assert "six-1.17.0.tar.gz is not the file that upstream.lock" in copy.error_of()


def test_a_failed_download_names_the_file(copy, edit_lock):
    edit_lock(r'(pyspark==\S+"\nsha256 = ")\w+', rf"\g<1>{'0' * 64}")
    error = copy.error_of(env={**os.environ, "PIP_NO_INDEX": "1"})
    assert re.search(r"cannot download pyspark-\S+\.tar\.gz", error)
