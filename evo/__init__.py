"""The searches. State in, state out: nothing here knows of files, workers or terminals."""
