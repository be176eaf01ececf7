"""Everything around a search: data, settings, workers, checkpoints and results."""
