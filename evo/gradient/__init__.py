"""The thesis's gradient methods for printed circuits. Only `settings` can be imported without torch."""
