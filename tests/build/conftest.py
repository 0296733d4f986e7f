import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@dataclass
class Checkout:
    root: Path
    line: str

    @property
    def patches(self):
        return self.root / "patches" / self.line

    def run(self, *arguments, env=None):
        command = [self.root / "build.sh", "--line", self.line, *arguments]
        return subprocess.run(command, capture_output=True, text=True, env=env, check=False)

    def output_of(self, *arguments):
        result = self.run(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def error_of(self, *arguments, env=None):
        result = self.run(*arguments, env=env)
        assert result.returncode == 1, result.stderr
        assert result.stdout == ""
        assert "\tat " not in result.stderr
        assert "\nfix:   " in result.stderr
        return result.stderr


@pytest.fixture(scope="session")
def checkout(spark_home):
    """The checkout that built the tarball under test."""
    return Checkout(ROOT, spark_home.parent.name)


@pytest.fixture(scope="session")
def tarball(checkout):
    return Path(checkout.output_of("dist").rstrip("\n"))


@pytest.fixture(scope="module")
def copy(checkout, tmp_path_factory):
    """A copy of the checkout's own files, in an awkward path. Only its build tool is built."""
    root = tmp_path_factory.mktemp("copies") / "zoë's firesteel"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")
    for name in [*filter(None, names), "work/build-tool.jar"]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, root / name)
    yield Checkout(root, checkout.line)
    shutil.rmtree(root)
