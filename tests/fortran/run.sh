#!/usr/bin/env bash
# run.sh MPI FILE...: compiles these sources and libraries, and runs the program: by itself if MPI
# is "none", and else on 1 to 4 ranks.
set -euo pipefail

mpirun=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../mpi/mpirun.sh")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
compiler=gfortran
[[ $1 == none ]] || compiler=$(command -v "mpifort.$1" || echo mpifort)
for file in "${@:2}"; do
    LD_LIBRARY_PATH=$(dirname "$file")${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
done
export LD_LIBRARY_PATH

"$compiler" -std=f2018 -O2 -Wall -Werror -J "$scratch" "${@:2}" -o "$scratch/program"
if [[ $1 == none ]]; then
    "$scratch/program"
else
    for ranks in 1 2 3 4; do
        "$mpirun" "$1" "$ranks" "$scratch/program"
    done
fi
