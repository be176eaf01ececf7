"""The thesis's gradient methods for printed circuits. Only `settings` and `masks` can be imported without torch."""
