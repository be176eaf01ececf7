#!/usr/bin/env bash
# For a job that may be started more than once: run_or_resume.sh FOLDER DATA [options of `evocircuit run`]
# The first start begins the run, and each later one goes on with it. WHERE says which Ray to use.
set -euo pipefail
folder=$1
shift
if [[ -e $folder/run.json ]]; then
    exec evocircuit resume "$folder" --ray "${WHERE:-auto}"
fi
exec evocircuit run "$@" --out "$folder" --ray "${WHERE:-auto}"
