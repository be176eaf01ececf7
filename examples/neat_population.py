"""A neat-python script that evolves printed circuits. Only the genome class and the fitness function are ours."""

from pathlib import Path

import neat
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler

import evocircuit as ec

rows, test_rows, labels, test_labels = train_test_split(*load_iris(return_X_y=True), random_state=0)
to_volts = MinMaxScaler(clip=True).fit(rows)
volts = to_volts.transform(rows)


def evaluate(genomes, config):
    genomes = [genome for _, genome in genomes]
    measured = ec.CircuitGenome.measure(genomes, config, volts, labels)
    for genome, fitness in zip(genomes, measured["accuracy"] - measured["cross_entropy"], strict=True):
        genome.fitness = float(fitness)


kinds = ec.CircuitGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
config = neat.Config(*kinds, str(Path(__file__).with_suffix(".ini")))
population = neat.Population(config)
population.add_reporter(neat.StdOutReporter(show_species_detail=False))
population.add_reporter(neat.StatisticsReporter())

design = population.run(evaluate, 100).design(config)
design.save("circuit.json")
print(design)
print("Test accuracy:", design.evaluate(to_volts.transform(test_rows), test_labels)["accuracy"])
