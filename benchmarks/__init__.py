"""Measurements. `./run bench NAME` runs one."""
