# shellcheck shell=bash
# The wheel, and NumPy and its kin as users install them.

readonly SCIENCE=(scipy scikit-learn pandas xarray pytest hypothesis)

# with_our_wheel NAME: installs the package that the Python tests use.
with_our_wheel() {
    "$WORK/$1/bin/python" -m pip install -q --disable-pip-version-check --no-deps --force-reinstall \
        "$PYTHON_WORK"/wheel/*.whl >&2
}

# from_pypi NAME REQUIREMENT...: an environment with the same Python as the tests'.
from_pypi() {
    install_package
    if ! was_made_with "$@" || ! python_works "$WORK/$1" numpy; then
        PATH=$VENV/bin:$PATH pip_environment "$@"
    fi
    with_our_wheel "$1"
}

# Each of NumPy and SciPy has an OpenBLAS of its own there.
need_wheels() {
    from_pypi wheels numpy "${SCIENCE[@]}"
}

# from_conda NAME PACKAGE...: likewise, from conda-forge.
from_conda() {
    local python
    install_package
    python=python=$("$VENV/bin/python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
    was_made_with "$1" "$python" pip "${@:2}" || conda_environment "$1" "$python" pip "${@:2}"
    with_our_wheel "$1"
}

need_conda_science() {
    from_conda conda-science numpy "${SCIENCE[@]}" 'libblas=*=*openblas'
}

# numpy_suite NAME: away from our own settings for pytest.
numpy_suite() {
    (cd "$(mktemp -d "$WORK/$1/suite.XXXXXX")" &&
        ../bin/samebits run -- ../bin/python "$ROOT/python/tests/numpy_suite.py" -c /dev/null)
}

one_result() {
    "$WORK/$1/bin/samebits" check -- "$WORK/$1/bin/python" tests/dropin/programs/science.py </dev/null
}

verify_numpy() {
    local name
    need_wheels
    need_conda_science
    from_pypi oldest-numpy 'numpy==2.2.*' pytest hypothesis
    for name in oldest-numpy wheels; do
        check "NumPy's own tests, in $name" numpy_suite "$name" &
    done
    wait
    for name in wheels conda-science; do
        check "everyday work, in $name" one_result "$name" &
    done
    wait
}

# For the Python that is first on the path.
dev_wheel() {
    local built=$WORK/wheel licence
    need_library python3-venv python3-dev
    pip_environment wheel-tools auditwheel patchelf
    rm -rf "$built"
    "$WORK/wheel-tools/bin/pip" wheel -q --disable-pip-version-check --no-deps -w "$built/plain" . >&2
    for licence in HIGHWAY SLEEF LAPACK XXHASH; do
        python3 -m zipfile -l "$built"/plain/*.whl | grep -F "$licence-LICENSE" >/dev/null ||
            die "the wheel lacks $licence or its licence; build it on Debian or Ubuntu"
    done
    PATH=$WORK/wheel-tools/bin:$PATH auditwheel repair -w "$built" "$built"/plain/*.whl >&2
    rm -r "$built/plain"
    ls "$built"/*.whl
}

use_wheel_alone() {
    bare_debian run sudo apt-get update -qq
    bare_debian run sudo apt-get install -qq --no-install-recommends python3-venv >/dev/null
    tar -c -C "$WORK/wheel" . -C "$ROOT/tests/install" check_package.py | bare_debian run tar -x --no-overwrite-dir
    bare_debian run sh -ec 'command -v cc && exit 1
        python3 -m venv venv
        venv/bin/pip install -q ./*manylinux*.whl
        venv/bin/samebits run venv/bin/python -c "import numpy, samebits.numpy as s; s.enable(strict=True)"
        sudo apt-get install -qq binutils >/dev/null # for the checks alone
        venv/bin/python check_package.py /nowhere'
    bare_debian remove
}

verify_wheel() {
    PATH=/usr/bin:$PATH dev_wheel
    make_bare_debian
    check "the wheel, on a Debian 12 with nothing but Python" use_wheel_alone
}
