"""Compiles and runs Scala and Java programs with the client's jars and no spark-core."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

PROGRAMS = Path(__file__).parents[1] / "broadcast/programs"
CLIENT_SIDE_OF_SPARK = (
    "spark-common-utils",
    "spark-sketch",
    "spark-tags",
    "spark-unsafe",
    "spark-variant",
)


def client_classpath(spark_home: Path) -> str:
    libraries = [
        jar
        for jar in (spark_home / "jars").glob("*.jar")
        if not jar.name.startswith("spark-") or jar.name.startswith(CLIENT_SIDE_OF_SPARK)
    ]
    client = (spark_home / "jars/connect-repl").glob("spark-*.jar")
    return os.pathsep.join(map(str, [*client, *libraries]))


class Programs:
    def __init__(self, spark_home: Path, folder: Path, sources: Path = PROGRAMS) -> None:
        self.folder = folder
        self.jar = str(folder / "programs.jar")
        self.classpath = client_classpath(spark_home)
        classes = folder / "classes"
        classes.mkdir()
        scalac = ["java", "-XX:TieredStopAtLevel=1", "-cp", self.classpath, "scala.tools.nsc.Main"]
        self.call(*scalac, "-usejavacp", "-d", classes, sources / "ScalaCases.scala")
        self.call(
            "javac", "-proc:none", "-cp", self.classpath, "-d", classes, sources / "JavaCases.java"
        )
        self.call("jar", "cf", self.jar, "-C", classes, ".")

    def call(self, *command: str | Path) -> dict[str, str]:
        """Runs a command, and returns the `name=outcome` lines that it printed."""
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr[-3000:]
        return dict(line.split("=", 1) for line in done.stdout.splitlines() if "=" in line)

    def run(self, main: str, url: str, *cases: str) -> dict[str, str]:
        java = ["java", "-XX:TieredStopAtLevel=1", "--add-opens=java.base/java.nio=ALL-UNNAMED"]
        classpath = self.jar + os.pathsep + self.classpath
        return self.call(*java, "-cp", classpath, f"programs.{main}", url, self.jar, *cases)
