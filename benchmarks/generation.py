"""Time per generation beside neat-python: python -m benchmarks.generation DATA_FOLDER

Both start from 1000 unconnected genomes, mutate at the thesis's rates and score accuracy minus cross-entropy on the
training rows, without variation, on one core. The peer's nodes are plain tanh units with no surrogate to run, and
it is evaluated in numpy over all rows at once.
"""

import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import neat
import numpy as np
import pandas as pd

from benchmarks.measuring import timed

GENERATIONS, POPULATION, SEEDS = 40, 1000, range(3)
SETS = ("iris.csv", "reduced/cardiotocography.csv")


def _attribute(name: str, spread: float, rate: float) -> str:
    values = {"init_mean": 0, "init_stdev": spread, "min_value": -30, "max_value": 30}
    values |= {"mutate_rate": rate, "mutate_power": 0.5, "replace_rate": 0}
    return "\n".join(f"{name}_{key} = {value}" for key, value in values.items())


def peer_config(inputs: int, outputs: int, ours: dict[str, Any]) -> neat.Config:
    """Return neat-python's counterpart of our settings."""
    text = f"""
[NEAT]
fitness_criterion = max
fitness_threshold = 100
no_fitness_termination = True
pop_size = {POPULATION}
reset_on_extinction = False
[DefaultGenome]
num_inputs = {inputs}
num_outputs = {outputs}
num_hidden = 0
feed_forward = True
initial_connection = unconnected
single_structural_mutation = False
structural_mutation_surer = False
node_add_prob = {ours["add_node"]}
conn_add_prob = {ours["add_edge"]}
node_delete_prob = {ours["delete_node"]}
conn_delete_prob = {ours["delete_edge"]}
enabled_default = True
enabled_mutate_rate = {ours["toggle"]}
activation_default = tanh
activation_options = tanh
activation_mutate_rate = {ours["move_pointer"]}
aggregation_default = sum
aggregation_options = sum
aggregation_mutate_rate = 0
compatibility_disjoint_coefficient = 1
compatibility_weight_coefficient = 0.5
{_attribute("bias", 1, ours["perturb"])}
{_attribute("weight", 1, ours["perturb"])}
{_attribute("response", 0, 0).replace("init_mean = 0", "init_mean = 1")}
[DefaultSpeciesSet]
compatibility_threshold = 3
[DefaultStagnation]
species_fitness_func = max
max_stagnation = {ours["stagnation"]}
species_elitism = {ours["protected_species"]}
[DefaultReproduction]
elitism = {ours["elites"]}
survival_threshold = 0.2
"""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config").write_text(text, encoding="utf-8")
        kinds = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
        return neat.Config(*kinds, str(Path(folder, "config")))


def peer(rows: pd.DataFrame, ours: dict[str, Any], seed: int) -> tuple[float, float, float]:
    """Return neat-python's seconds per generation, and its mean node and edge genes at the end."""
    columns, labels = rows.filter(regex="^x").to_numpy(np.float32).T.copy(), rows.label.to_numpy()
    every, nothing = np.arange(len(labels)), np.zeros(len(labels), np.float32)

    def evaluate(genomes: list[tuple[int, Any]], config: neat.Config) -> None:
        for _, genome in genomes:
            network = neat.nn.FeedForwardNetwork.create(genome, config)
            values = dict(zip(network.input_nodes, columns, strict=True))
            for node, _, _, bias, _, links in network.node_evals:
                values[node] = np.tanh(sum((weight * values[source] for source, weight in links), nothing + bias))
            outputs = np.array([values.get(node, nothing) for node in network.output_nodes])
            loss = np.log(np.exp(outputs).sum(axis=0)) - outputs[labels, every]
            genome.fitness = float((outputs.argmax(axis=0) == labels).mean() - loss.mean())

    random.seed(seed)
    population, start = neat.Population(peer_config(len(columns), labels.max() + 1, ours)), time.perf_counter()
    population.run(evaluate, GENERATIONS)
    seconds, genomes = time.perf_counter() - start, population.population.values()
    sizes = np.mean([(len(genome.nodes), len(genome.connections)) for genome in genomes], axis=0)
    return seconds / GENERATIONS, *sizes


def ours(path: Path, seed: int) -> tuple[dict[str, Any], tuple[float, float, float]]:
    """Return our settings, and the same figures, from a whole run with its history and front."""
    settings = {"preset": "thesis", "variation": 0, "population": POPULATION, "generations": GENERATIONS}
    with timed(path, seed=seed, workers=1, report=False, **settings) as (result, _):
        genomes = result.genomes()
        sizes = len(genomes.node_key) / genomes.size, len(genomes.edge_key) / genomes.size
        return result.settings, (result.history.seconds.iloc[-1] / GENERATIONS, *sizes)


def main(data: Path) -> None:
    """Print the medians over seeds."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print(
        "| Data | neat-python | Its nodes, edges | evocircuit | Our nodes, edges | Ratio |\n|---|---|---|---|---|---|"
    )
    for name in SETS:
        path, figures = data / "tabular" / name, []
        ours(path, 0)
        for seed in SEEDS:
            settings, own = ours(path, seed)
            figures.append((*peer(pd.read_csv(path).query("split == 'train'"), settings, seed), *own))
        theirs, nodes, edges, mine, own_nodes, own_edges = map(statistics.median, zip(*figures, strict=True))
        print(
            f"| {name.removesuffix('.csv')} | {1e3 * theirs:.0f} ms | {nodes:.1f}, {edges:.1f} "
            f"| {1e3 * mine:.2f} ms | {own_nodes:.1f}, {own_edges:.1f} | {theirs / mine:.0f} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
