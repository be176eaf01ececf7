"""Printed circuits whose crossbars drive spike generators."""
