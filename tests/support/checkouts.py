"""Runs `build.sh` as a user does."""

from __future__ import annotations

import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]


@dataclass
class Checkout:
    root: Path
    line: str

    @property
    def patches(self) -> Path:
        return self.root / "patches" / self.line

    def run(
        self, *arguments: str | Path, env: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        command = [self.root / "build.sh", "--line", self.line, *arguments]
        return subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env)

    def output_of(self, *arguments: str | Path) -> str:
        result = self.run(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def error_of(self, *arguments: str | Path, env: Mapping[str, str] | None = None) -> str:
        result = self.run(*arguments, env=env)
        assert result.returncode == 1, result.stderr
        assert result.stdout == ""
        assert "\tat " not in result.stderr
        assert "\nfix:   " in result.stderr
        return result.stderr
