"""Speed, memory and accuracy beside the peers. Run it with `python -m benchmarks DATA_DIR`."""
