"""The benchmark of Python UDFs. `udf.py` beside this package runs it."""
