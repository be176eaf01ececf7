"""Spiking networks for the memristive mrDANNA chip."""
