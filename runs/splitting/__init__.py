"""Split manufacturing: circuits for many tasks over one mask."""
