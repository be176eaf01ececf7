"""Printed circuits whose neurons may drive RC filters, for signals in time."""
