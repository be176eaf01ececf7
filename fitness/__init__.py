"""Measurements in, scores out: fitness expressions, budgets and Pareto ranking."""
