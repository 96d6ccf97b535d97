#!/usr/bin/env bash
# ./dev follows the machine, whatever an earlier command saw there: `./dev test dev`. Its functions
# build a small project, while headers, modules, compilers and conda come and go in a scratch folder.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cd "$ROOT"
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
WORK=$SCRATCH/work
SYSTEM=$SCRATCH/system
source tools/dev/report.sh
source tools/dev/packages.sh
source tools/dev/build.sh
source tools/dev/python.sh

REAL_CC=$(command -v cc)
unset CC CFLAGS
export PATH=$SYSTEM/bin:$PATH CPATH=$SYSTEM/include PKG_CONFIG_PATH=$SYSTEM/lib CCACHE_DISABLE=1

# put FILE LINE...: with a time long past, as from a package.
put() {
    mkdir -p "$(dirname "$SYSTEM/$1")"
    printf '%s\n' "${@:2}" >"$SYSTEM/$1"
    chmod +x "$SYSTEM/$1"
    touch -d 2020-01-01 "$SYSTEM/$1"
}

put_header() {
    put include/optional/header.h "#define HEADER $1"
}

put_module() {
    put lib/optional-module.pc 'Name: optional' 'Description: optional' "Version: $1"
}

put_compiler() {
    put bin/cc '#!/bin/sh' "[ \"\$1\" != --version ] || echo 'cc $1.0'" \
        "exec $REAL_CC -DCOMPILER=$1 \"\$@\""
}

# builds_with WORDS [OPTION...]: the program then prints these words.
builds_with() {
    local printed
    configure probe "${@:2}" tests/dev/project
    build probe 2>"$SCRATCH/log" || die "$(<"$SCRATCH/log")"
    printed=$("$WORK/probe/probe")
    [[ " $printed " == *" $1 "* ]] || die "built with $printed, not $1"
}

# spares FILE COMMAND...: the command does not compile the file again.
spares() {
    local object=$WORK/probe/probe.p/$1.o before
    before=$(stat -c %y "$object")
    "${@:2}"
    [[ $(stat -c %y "$object") == "$before" ]] || die "$1 was compiled again"
}

what_is_installed_later_is_found() {
    builds_with 'header=0 module=0'
    put_header 1
    put_module 1
    spares bystander.c builds_with 'header=1 module=1'
}

what_is_removed_is_missed() {
    put_header 1
    put_module 1
    builds_with 'header=1 module=1'
    rm -r "$SYSTEM/include" "${SYSTEM:?}/lib"
    spares bystander.c builds_with 'header=0 module=0'
}

an_upgraded_header_rebuilds_only_its_users() {
    put_header 1
    builds_with header=1
    spares probe.c builds_with header=1
    put_header 2
    spares bystander.c builds_with header=2
}

an_upgraded_compiler_rebuilds_everything() {
    builds_with compiler=1
    put_compiler 2
    builds_with compiler=2
}

ccache_may_vanish() {
    put bin/ccache '#!/bin/sh' "[ \"\$1\" = --version ] || exec \"\$@\" -UCOMPILER -DCOMPILER=3"
    builds_with compiler=3
    put bin/ccache '#!/bin/sh' 'exit 127' # as if gone, even where the machine has one
    builds_with compiler=1
}

an_option_left_out_has_its_default() {
    builds_with option=1 -Dnumber=1
    spares bystander.c builds_with option=0
}

an_interrupted_setup_is_made_again() {
    builds_with option=0
    truncate -s 20 "$WORK"/probe/{build.ninja,meson-private/coredata.dat,meson-logs/meson-log.txt}
    builds_with option=0
}

# Stands in for conda and pip: an environment whose PyTorch is an empty file.
make_environment() {
    echo "from $1" >&2
    rm -rf "${WORK:?}/$2"
    python3 -m venv --without-pip "$WORK/$2"
    touch "$(echo "$WORK/$2"/lib/*/site-packages)/torch.py"
    echo "${*:3}" >"$WORK/$2/.packages"
}

conda_environment() { make_environment conda "$@"; }
pip_environment() { make_environment pip "$@"; }
conda_client() { [[ -e $SYSTEM/bin/conda ]]; }

# getting_torch_says PATTERN
getting_torch_says() {
    local said
    said=$(need_torch 2>&1)
    [[ $said =~ ^$1$ ]] || die "expected '$1', not '$said'"
}

without_conda_pytorch_comes_from_pypi_after_its_size() {
    getting_torch_says 'dev: .* GB .*from pip'
}

pytorch_is_kept_when_conda_comes_or_goes() {
    getting_torch_says '.*from pip'
    put bin/conda
    getting_torch_says ''
    rm -r "$WORK/torch"
    getting_torch_says 'from conda'
    rm "$SYSTEM/bin/conda"
    getting_torch_says ''
}

a_half_made_or_broken_environment_is_made_again() {
    local part
    getting_torch_says '.*from pip'
    for part in .packages bin/python lib; do
        rm -r "${WORK:?}/torch/$part"
        getting_torch_says '.*from pip'
    done
}

for name in what_is_installed_later_is_found what_is_removed_is_missed \
    an_upgraded_header_rebuilds_only_its_users an_upgraded_compiler_rebuilds_everything \
    ccache_may_vanish an_option_left_out_has_its_default an_interrupted_setup_is_made_again \
    without_conda_pytorch_comes_from_pypi_after_its_size pytorch_is_kept_when_conda_comes_or_goes \
    a_half_made_or_broken_environment_is_made_again; do
    rm -rf "$WORK" "$SYSTEM"
    put_compiler 1
    check "dev: ${name//_/ }" "$name"
done
