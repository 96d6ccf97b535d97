#!/usr/bin/env bash
# record.sh COMMIT PREFIX PYTHON: writes a release's folder, from a build of that commit that is
# installed under PREFIX, and a Python that has its wheel, PyTorch and pytest.
set -euo pipefail

if (($# != 3)); then
    echo "usage: $0 COMMIT PREFIX PYTHON" >&2
    exit 2
fi
HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
ROOT=$HERE/../..
COMMIT=$(git -C "$ROOT" rev-parse --verify "$1^{commit}")
PREFIX=$2
PYTHON=$3
VERSION=$(PKG_CONFIG_LIBDIR=$PREFIX/lib/pkgconfig pkg-config --modversion samebits)
FOLDER=$HERE/$VERSION
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT

mkdir "$FOLDER" # never over an earlier record
echo "$COMMIT" >"$FOLDER/commit.txt"
git -C "$ROOT" archive "$COMMIT" include | tar -x -C "$FOLDER"
diff -r "$FOLDER/include" "$PREFIX/include"
"$PREFIX/bin/samebits" fingerprint >"$FOLDER/fingerprint.txt"

touch "$SCRATCH/results.inc"
cc -I"$FOLDER/include" -I"$SCRATCH" "$HERE/test_program.c" "$ROOT/tests/support/guarded.c" \
    -L"$PREFIX/lib" -lsamebits-sweep -lsamebits -o "$SCRATCH/program"
LD_LIBRARY_PATH=$PREFIX/lib "$SCRATCH/program" --record >"$FOLDER/results.inc"

"$PYTHON" -B "$ROOT/python/tests/test_released.py" "$FOLDER"
"$PYTHON" -B "$ROOT/python/tests/torch/test_released_states.py" "$FOLDER"
echo "wrote $FOLDER; now add $VERSION to tests/released/meson.build"
