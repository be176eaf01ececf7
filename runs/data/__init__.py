"""From a table as the user has it to numbers, labels and a split."""
