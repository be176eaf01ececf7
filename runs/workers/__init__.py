"""Threads or Ray actors that advance islands."""
