"""The version and the file names of a run folder."""

FORMAT = 1
RUN, DATA, SPLIT, FOUNDERS, LOCK = "run.json", "data.npz", "split.csv", "founders.npz", ".lock"
HISTORY, CHECKPOINTS = "history.csv", "checkpoint-[0-9]*.npz"
BEST, DESIGNS, FRONT, RESULT = "best.json", "designs", "front.csv", "result.json"
REPORT = "report.html"
COMPARISON, RUNS = "compare.json", "runs.csv"
MASK, MASKS, TASKS, REPRINTS = "mask.json", "masks", "tasks", "reprints.csv"
