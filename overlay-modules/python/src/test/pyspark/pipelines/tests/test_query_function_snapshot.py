import functools
import os
import tempfile
import unittest

from pyspark.pipelines.query_function_snapshot import Snapshot


def module(source):
    namespace = {}
    exec(source, namespace)
    return namespace


class SnapshotTest(unittest.TestCase):
    def test_globals_go_back_and_then_forward(self):
        names = module("n = 1\ngone = 2\ndef query(): return max(n, gone)")
        snapshot = Snapshot(names["query"])
        names.update(n=10, max=None)
        del names["gone"]
        present = dict(names)
        with snapshot.restored():
            self.assertEqual(names["query"](), 2)
        self.assertEqual(names, present)

    def test_an_object_shows_later_changes(self):
        names = module("items = []\ndef query(): return len(items)")
        snapshot = Snapshot(names["query"])
        names["items"].append(1)
        with snapshot.restored():
            self.assertEqual(names["query"](), 1)

    def test_cells_behind_every_kind_of_wrapper(self):
        value = "then"

        def query():
            return value

        class Job:
            def __call__(self):
                return value

            def method(self):
                return value

        def wrap(function):
            return lambda: function()

        callables = [query, wrap(query), functools.partial(query), Job(), Job().method]
        snapshots = [Snapshot(function) for function in callables]
        value = "now"
        for function, snapshot in zip(callables, snapshots):
            with snapshot.restored():
                self.assertEqual(function(), "then")
            self.assertEqual(function(), "now")

    def test_a_cell_that_was_empty(self):
        def query():
            return later

        snapshot = Snapshot(query)
        later = 1
        with self.assertRaises(NameError), snapshot.restored():
            query()
        self.assertEqual(query(), 1)

    def test_the_working_directory(self):
        start = os.getcwd()
        self.addCleanup(os.chdir, start)
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            snapshot = Snapshot(os.getcwd)
            os.chdir(start)
            with snapshot.restored():
                self.assertTrue(os.path.samefile(os.getcwd(), folder))
            self.assertEqual(os.getcwd(), start)


if __name__ == "__main__":
    unittest.main()
