"""Fit the entries of a process file to SPICE tables and measurements."""
