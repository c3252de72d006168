"""OptSched's benchmarks. Run `python3 -m bench --help` in the project's root."""
