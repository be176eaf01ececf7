"""Genomes as arrays, the operators on them, and their decoding into what a simulator takes."""
