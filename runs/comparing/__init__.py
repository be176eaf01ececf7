"""Run several fitness functions or settings on the same seeds, and say how they differ."""
