"""Benchmarks beside stock Spark. `./build.sh bench` runs them."""
