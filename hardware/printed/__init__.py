"""Printed analog circuits: resistor crossbars, activation circuits and negation circuits."""
