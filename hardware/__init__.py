"""Devices: one subpackage per hardware family, and what their simulators share."""
