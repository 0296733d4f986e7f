"""Frees a task's reference cycles without walking every object of pandas and PyArrow each time."""

import gc
import resource
import time

from pyspark.fast_worker import task

_MIDDLE_GENERATION = 1

# Full collections that only time calls for take at most one part in this many of a worker's life.
_REST_PER_COLLECTION = 100
_TOLERATED_GROWTH = 1.1


class Collector:
    """Collects between the tasks of a reused worker.

    Whatever a task made is still young unless a collection promoted it meanwhile, so collecting the
    young generations frees it. Only an object that outlived an earlier task has to wait for a full
    collection. `gc.freeze` would be simpler, but hides such objects from a UDF's own `gc.collect`.
    """

    def __init__(self) -> None:
        self._promotions = -1
        self._due = 0.0
        self._tolerated_peak = 0.0

    def collect(self) -> None:
        start = time.monotonic()
        if (
            task.enabled
            and _promotions() == self._promotions
            and start < self._due
            and _peak_memory() <= self._tolerated_peak
        ):
            gc.collect(_MIDDLE_GENERATION)
        else:
            gc.collect()
            self._due = start + (time.monotonic() - start) * _REST_PER_COLLECTION
            self._tolerated_peak = _peak_memory() * _TOLERATED_GROWTH
        self._promotions = _promotions()


def _promotions() -> int:
    return sum(generation["collections"] for generation in gc.get_stats()[_MIDDLE_GENERATION:])


def _peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


collect = Collector().collect
