"""Lets a task find files that were added since the last one, without rereading every archive."""

from __future__ import annotations

import importlib
import os
import sys
from zipimport import zipimporter

from pyspark.fast_worker import task

_Version = tuple[int, int, int, int]

# What each archive looked like just before its directory was last read.
_versions_read: dict[str, _Version] = {}


def invalidate_caches() -> None:
    """Does what `importlib.invalidate_caches` does, but skips archives that have not changed.

    Before Python 3.13 that function reads an archive's whole directory once for each package that
    was imported from it, and a worker's path has pyspark.zip and the spark-core jar.
    """
    if not task.enabled:
        importlib.invalidate_caches()
        return
    importers = {
        path: importer
        for path, importer in list(sys.path_importer_cache.items())
        if type(importer) is zipimporter and os.path.isabs(path)
    }
    versions = _versions_of({importer.archive for importer in importers.values()})
    unchanged = {archive for archive, _ in versions.items() & _versions_read.items()}
    spared = {path: each for path, each in importers.items() if each.archive in unchanged}
    for path in spared:
        del sys.path_importer_cache[path]
    try:
        importlib.invalidate_caches()
    finally:
        sys.path_importer_cache.update(spared)
    _versions_read.clear()
    _versions_read.update(versions)


def _versions_of(archives: set[str]) -> dict[str, _Version]:
    versions = {}
    for archive in archives:
        try:
            status = os.stat(archive)
        except OSError:
            continue
        versions[archive] = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return versions
