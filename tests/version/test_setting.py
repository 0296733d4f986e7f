"""`spark.firesteel.version` says which build runs, and nothing can change it."""

import json
import re
import subprocess
import sys

import pyspark
import pytest
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

from support.builds import KEY, VERSION
from support.checkouts import ROOT
from support.lines import at_least, needs_connect
from support.servers import connect_server

# From 4.2 on, the browser fills the Environment page from the REST API.
PAGE = "api/v1/applications/{sc.applicationId}/environment" if at_least("4.2") else "environment/"
JOB = f"""
import json, urllib.request
from pyspark.sql import SparkSession

def builder():
    return SparkSession.builder.config("{KEY}", "mine").config("spark.ui.port", "0")

spark = builder().getOrCreate()
sc = spark.sparkContext
seen = [spark.conf.get("{KEY}"), sc.getConf().get("{KEY}")]
for change in (
    builder().getOrCreate,
    lambda: spark.conf.set("{KEY}", "mine"),
    lambda: spark.conf.unset("{KEY}"),
    lambda: spark.sql("SET {KEY}=mine"),
    lambda: spark.sql("RESET"),
):
    try:
        change()
    except Exception as error:
        assert "Cannot modify" in str(error), error
    seen += [spark.conf.get("{KEY}"), spark.newSession().conf.get("{KEY}")]
page = f"{{sc.uiWebUrl}}/{PAGE}"
direct = urllib.request.build_opener(urllib.request.ProxyHandler({{}}))
print(json.dumps([seen, direct.open(page).read().decode()]))
"""


def test_it_is_the_version_of_the_wheel():
    release = re.search(r"<version>(.+)</version>", (ROOT / "pom.xml").read_text())[1]
    assert f"{pyspark.__version__}+firesteel.{release}" == VERSION


def test_a_classic_driver_logs_it_shows_it_and_keeps_it(tmp_path):
    (tmp_path / "job.py").write_text(JOB)
    submit = ["spark-submit", f"--conf=spark.pyspark.python={sys.executable}", "job.py"]
    done = subprocess.run(submit, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr[-3000:]
    seen, page = json.loads(done.stdout.splitlines()[-1])
    assert set(seen) == {VERSION}
    if at_least("4.2"):
        assert [KEY, VERSION] in json.loads(page)["sparkProperties"]
    else:
        assert re.search(rf"{KEY}</td>\s*<td>{re.escape(VERSION)}<", page)
    assert f"Running Firesteel version {VERSION}" in done.stderr
    assert f"{KEY} is read-only. The value mine is ignored" in done.stderr


@needs_connect
def test_a_connect_client_reads_the_servers_and_cannot_set_it():
    with connect_server() as server:
        spark = SparkSession.builder.remote(server.url).create()
        try:
            assert not spark.conf.isModifiable(KEY)
            with pytest.raises(AnalysisException, match="Cannot modify"):
                spark.conf.set(KEY, "mine")
            assert spark.conf.get(KEY) == VERSION
            assert spark.version == pyspark.__version__
        finally:
            spark.stop()
