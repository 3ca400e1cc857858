"""Measurements of quality, speed and endurance. Run each as `python -m benchmarks.NAME`."""
