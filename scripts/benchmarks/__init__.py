"""The cases of scripts/benchmark.py. Each takes the `Inputs` and gives a `Timing`, or prepares them."""
