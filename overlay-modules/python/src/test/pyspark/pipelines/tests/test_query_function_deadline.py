import signal
import sys
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from pyspark.pipelines.query_function_deadline import DeadlineExceeded, call_with_deadline


@unittest.skipIf(sys.platform == "win32", "needs SIGALRM")
class DeadlineTest(unittest.TestCase):
    def test_results_and_errors_pass(self):
        self.assertEqual(call_with_deadline(lambda: 7, 60), 7)
        with self.assertRaises(ZeroDivisionError):
            call_with_deadline(lambda: 1 / 0, 60)

    def test_stops_a_function_that_blocks(self):
        with self.assertRaises(DeadlineExceeded):
            call_with_deadline(threading.Event().wait, 0.05)

    def test_stops_a_function_that_catches_everything(self):
        def returns_anyway():
            try:
                time.sleep(60)
            except BaseException:
                return "fallback"

        def keeps_trying():
            while True:
                try:
                    time.sleep(60)
                except BaseException:
                    continue

        for function in (returns_anyway, keeps_trying):
            with self.assertRaises(DeadlineExceeded):
                call_with_deadline(function, 0.05)

    def test_keeps_the_programs_own_alarm(self):
        def handler(number, frame):
            self.fail("the alarm came early")

        self.addCleanup(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, handler))
        self.addCleanup(
            signal.setitimer, signal.ITIMER_REAL, *signal.setitimer(signal.ITIMER_REAL, 500)
        )
        call_with_deadline(lambda: None, 1)
        self.assertIs(signal.getsignal(signal.SIGALRM), handler)
        self.assertGreater(signal.getitimer(signal.ITIMER_REAL)[0], 400)

    def test_other_threads_just_call(self):
        with ThreadPoolExecutor(1) as pool:
            self.assertEqual(pool.submit(call_with_deadline, lambda: 7, 60).result(), 7)


if __name__ == "__main__":
    unittest.main()
