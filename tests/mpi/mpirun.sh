#!/usr/bin/env bash
# mpirun.sh MPI RANKS PROGRAM [ARGUMENT...]: runs ranks of openmpi or mpich on this machine alone,
# over shared memory, even as root or with more ranks than cores.
set -euo pipefail

launcher=$(command -v "mpirun.$1" || echo mpirun)
if [[ $1 == openmpi ]]; then
    exec "$launcher" --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 \
        --mca btl self,vader --mca oob_tcp_if_include lo -n "${@:2}"
fi
UCX_TLS=self,sm FI_PROVIDER=shm exec "$launcher" -launcher fork -iface lo -n "${@:2}"
