import pickle
import unittest
from concurrent.futures import ThreadPoolExecutor

from pyspark.errors import PySparkRuntimeError
from pyspark.sql.broadcast import BroadcastRef, dumps_function


class BroadcastRefTests(unittest.TestCase):
    def test_a_function_lists_each_of_its_handles_once(self):
        first, second = BroadcastRef(7), BroadcastRef(2**62)
        ids = [99]
        pickled = dumps_function(lambda: (first.id, second.id, first.id), ids)
        self.assertEqual(sorted(ids), [7, 2**62])
        self.assertEqual(pickle.loads(pickled)(), (7, 2**62, 7))

    def test_other_pickling_does_not_leak_into_a_function(self):
        class PicklesElsewhere:
            def __reduce__(self):
                dumps_function(BroadcastRef(2), [])
                with ThreadPoolExecutor(1) as pool:
                    pool.submit(pickle.dumps, BroadcastRef(3)).result()
                return int, ()

        pickle.dumps(BroadcastRef(1))
        ids = []
        dumps_function((PicklesElsewhere(), BroadcastRef(4)), ids)
        self.assertEqual(ids, [4])

    def test_a_worker_that_was_not_sent_the_value_says_so_on_reading(self):
        handle = pickle.loads(pickle.dumps(BroadcastRef(7)))
        with self.assertRaisesRegex(PySparkRuntimeError, "BROADCAST_VARIABLE_NOT_LOADED"):
            _ = handle.value
