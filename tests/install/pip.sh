#!/usr/bin/env bash
# Installs the Python package into a clean environment outside the checkout, and uses it there.
# The argument is a wheel, or a way to build the package. Git and the sdist see committed files only.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH"
unset PYTHONPATH LD_LIBRARY_PATH SAMEBITS_TARGET
export PIP_DISABLE_PIP_VERSION_CHECK=1
python3 -m venv venv

install_and_use() {
    venv/bin/pip install -q "$1"
    venv/bin/python "$ROOT/tests/install/check_package.py" "$ROOT"
}

# build_distribution sdist|wheel, with the tools in an environment of their own.
build_distribution() {
    python3 -m venv tools
    tools/bin/pip install -q build
    tools/bin/python -m build "--$1" --outdir dist "$ROOT" >build.log 2>&1 || {
        cat build.log
        return 1
    }
}

# refused_with_only MODULE PACKAGE: if pkg-config knows just that module, pip names the package.
refused_with_only() {
    mkdir modules
    cp "$(pkg-config --variable=pcfiledir "$1")/$1.pc" modules
    if CMAKE=false PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$SCRATCH/modules \
        venv/bin/pip install "$ROOT" >pip.log 2>&1; then
        echo "the build succeeded without $2"
        return 1
    fi
    grep "ERROR.*install $2" pip.log || {
        cat pip.log
        return 1
    }
}

case $1 in
*.whl) install_and_use "$1" ;;
folder) install_and_use "$ROOT" ;;
git) install_and_use "git+file://$ROOT" ;;
sdist | wheel)
    build_distribution "$1"
    install_and_use dist/*
    ;;
without-sleef) refused_with_only libhwy libsleef-dev ;;
without-highway) refused_with_only sleef libhwy-dev ;;
*)
    echo "unknown way to install: $1" >&2
    exit 2
    ;;
esac
