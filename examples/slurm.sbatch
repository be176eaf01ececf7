#!/usr/bin/env bash
#SBATCH --job-name=evocircuit
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --exclusive
#SBATCH --time=01:00:00
#SBATCH --requeue
set -euo pipefail

source .venv/bin/activate  # on a file system that all nodes share, like the data and the run folder

# Whoever can reach an open Ray cluster can run code on it as you.
RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0

first_node=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | sed -n 1p)
islands=$((2 * SLURM_JOB_NUM_NODES * SLURM_CPUS_PER_TASK))

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    ray symmetric-run --address "$first_node:6379" --min-nodes "$SLURM_JOB_NUM_NODES" \
    --num-cpus="$SLURM_CPUS_PER_TASK" -- \
    examples/run_or_resume.sh results/sensors sensors.csv --islands "$islands" --generations 2000
