"""Does rewarding the weakest class make a printed circuit fairer, and what does that cost?"""

import evocircuit as ec


@ec.term
def worst_recall(m):
    """The recall of the class that a design serves worst."""
    return m.recall.min(axis=1)


area = 0.0002 * ec.terms.area_mm2
comparison = ec.compare(
    "wine",
    {"accurate": ec.terms.accuracy - area, "fair": worst_recall - area},
    seeds=3,
    generations=5,
    variation=0.1,
)
print(comparison.summary(metrics=["test_accuracy", "test_balanced_accuracy", "area_mm2"]).to_string())
print("The report is in", comparison.folder)
