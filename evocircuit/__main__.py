"""python -m evocircuit"""

from evocircuit.cli import program

program()
