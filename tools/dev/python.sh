# shellcheck shell=bash
# The Python package, built into a wheel and installed in a virtual environment of our own. That
# environment sees the packages of one with PyTorch, and never changes them.

readonly PYTHON_WORK=$WORK/python
readonly VENV=$PYTHON_WORK/venv
readonly THIS_RUN=$$-$EPOCHREALTIME
readonly TORCH_VERSION=2.13
readonly TORCH_FROM_CONDA=(python=3.12 "pytorch-cpu=$TORCH_VERSION" numpy)
readonly TORCH_FROM_PYPI=("torch==$TORCH_VERSION.*" numpy)

# One that works is kept, whether conda has since come or gone.
need_torch() {
    if was_made_with torch "${TORCH_FROM_CONDA[@]}" || was_made_with torch "${TORCH_FROM_PYPI[@]}"; then
        ! python_works "$WORK/torch" torch || return 0
    fi
    if conda_client >/dev/null; then
        conda_environment torch "${TORCH_FROM_CONDA[@]}"
    else
        say "PyTorch $TORCH_VERSION from PyPI, with the CUDA libraries that it requires, is about 3 GB" \
            "to download and 5 GB on disk; to use one that you have, set SAMEBITS_TORCH_PYTHON"
        pip_environment torch "${TORCH_FROM_PYPI[@]}"
    fi
}

pip_install() {
    "$VENV/bin/python" -m pip install -q --disable-pip-version-check "$@" >&2
}

# make_venv PYTHON
make_venv() {
    local base stamp
    base=$("$1" -c 'import site; print(site.getsitepackages())')
    stamp="$VENV $1 $base $("$1" -VV) $(cksum <python/tests/requirements.txt)"
    if ! was_made_with python/venv "$stamp" || ! python_works "$VENV" pip || [[ ! -x $VENV/bin/meson ]]; then
        say "installing python/tests/requirements.txt into $VENV"
        rm -rf "$VENV"
        "$1" -m venv "$VENV"
        pip_install meson # first, so that the program is here even if the base has the package
        echo "import site; any(map(site.addsitedir, $base))" \
            >"$("$VENV/bin/python" -c 'import site; print(site.getsitepackages()[0])')/base.pth"
    fi
    pip_install -r python/tests/requirements.txt # each time, since the base may have lost one
    echo "$stamp" >"$VENV/.packages"
}

need_venv() {
    local base=${SAMEBITS_TORCH_PYTHON:-$WORK/torch/bin/python}
    [[ -n ${SAMEBITS_TORCH_PYTHON:-} ]] || need_torch
    has_command "$base" || die "SAMEBITS_TORCH_PYTHON is not a program: $base"
    has_python_headers "$base" || need python3-dev
    make_venv "$base"
}

# Once for each run of ./dev.
install_package() {
    [[ $(cat "$PYTHON_WORK/.installed" 2>/dev/null) != "$THIS_RUN" ]] || return 0
    need_library patchelf python3-venv
    need_venv
    say "building the Python package in $PYTHON_WORK/build"
    forget python/build
    rm -rf "$PYTHON_WORK/wheel"
    PATH=$VENV/bin:$PATH python -m pip wheel -q --disable-pip-version-check --no-deps \
        --no-build-isolation -w "$PYTHON_WORK/wheel" "-Cbuild-dir=$PYTHON_WORK/build" \
        "-Csetup-args=-Dwerror=${SAMEBITS_WERROR:-false}" \
        "-Csetup-args=-Dtargets=${SAMEBITS_TARGETS:-auto}" . >&2
    pip_install --no-deps --force-reinstall "$PYTHON_WORK"/wheel/*.whl
    echo "$THIS_RUN" >"$PYTHON_WORK/.installed"
}

# with_python COMMAND...: there, `python` has samebits and the tools of its tests.
with_python() {
    (
        [[ -z ${SAMEBITS_TORCH_PYTHON:-} ]] || export PYTHONDONTWRITEBYTECODE=1
        install_package
        PATH=$VENV/bin:$PATH "$@"
    )
}

has_torch() {
    "$VENV/bin/python" -c 'import importlib.util as u; exit(u.find_spec("torch") is None)'
}

skip_for_torch() {
    skip "$1, since SAMEBITS_TORCH_PYTHON has no PyTorch"
}

# In CI nothing may be left out.
skip() {
    say "skipped $1"
    [[ ${CI:-} != true || -z ${SAMEBITS_TALLY:-} ]] || echo "0 1 skipped $1" >>"$SAMEBITS_TALLY"
}

# run_pytest [ARGUMENT...]: runs python/tests, and counts the results.
run_pytest() {
    local report=$PYTHON_WORK/pytest.xml counts passed failed skipped status=0
    if ! has_torch; then
        skip_for_torch python/tests/torch
        set -- --ignore python/tests/torch "$@"
    fi
    rm -f "$report"
    HYPOTHESIS_STORAGE_DIRECTORY=$PYTHON_WORK/hypothesis python -m pytest -q -rfEs \
        -o "cache_dir=$PYTHON_WORK/pytest-cache" --junit-xml "$report" "$@" || status=$?
    counts=$(python tools/dev/pytest_counts.py "$report")
    read -r passed failed skipped <<<"$counts"
    echo "$passed $failed pytest" >>"$SAMEBITS_TALLY"
    ((skipped == 0)) || skip "$skipped Python tests"
    ((status == 0 || failed > 0))
}

# Here mypy has NumPy's real types, which the linters' environment lacks.
mypy_package() {
    with_python python -m mypy --no-error-summary --cache-dir "$PYTHON_WORK/mypy" python/samebits
}

test_python() {
    with_python run_pytest
    check "the wheel, in a clean environment" \
        with_python tests/install/pip.sh "$PYTHON_WORK"/wheel/*.whl
    check ruff lint_ruff
    check "mypy on the package" mypy_package
}

run_doc_snippets() {
    has_torch || skip_for_torch "the code in the docs that uses it"
    project_files '*.md' | xargs python tests/docs/run_snippets.py
}

run_bench_script() {
    if grep -qE '^(import|from) torch' "$1" && ! has_torch; then
        skip_for_torch "$1"
    else
        python "$@"
    fi
}

run_long_pytest() {
    pip_install jax
    ! has_torch || pip_install transformers
    run_pytest -m long
}

verify_python() {
    with_python run_long_pytest
}

verify_pip() {
    local way
    need_library python3-venv python3-dev git
    for way in folder git sdist wheel without-sleef without-highway; do
        check "pip: $way" tests/install/pip.sh "$way"
    done
}
