"""Fit a process file to SPICE tables and measurements. `python -m hardware.printed.fitting` runs it."""
