"""Repeat the experiment of Schuman et al.: do costs on size and energy give smaller networks at the same accuracy?

    python paper_experiment.py magic.csv [SEEDS] [GENERATIONS]

The paper has 100 runs of 1000 generations. Start it again with more seeds, and only the new ones run.
"""

import sys

import evocircuit as ec

data, seeds, generations = [*sys.argv[1:], *["breast_cancer", 5, 1000][len(sys.argv) - 1 :]]

comparison = ec.compare(
    data,
    ["A", "AS", "AE", "ASE"],
    hardware="mrdanna",
    preset="eons",
    seeds=int(seeds),
    generations=int(generations),
    out="results/paper-experiment",
)
metrics = ["test_accuracy", "neurons", "synapses", "energy_uj"]
print(comparison.summary(metrics=metrics).to_string())
comparison.plot(metrics).savefig("results/paper-experiment/figure.png")
