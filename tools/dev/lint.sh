# shellcheck shell=bash
# ./dev lint.

readonly PYTHON_LINTERS=(ruff==0.14.0 mypy==1.18.2)

# project_files PATTERN...: the source files with such names.
project_files() {
    local pattern
    for pattern in "$@"; do
        find . \( -path './build*' -o -path './.?*' ! -path './.ci*' \) -prune -o -type f -name "$pattern" -print
    done | sort
}

# The style was fixed with version 14; later ones differ in small ways.
clang_tool() {
    command -v "$1-14" || command -v "$1"
}

python_tool() {
    if ! was_made_with linters "${PYTHON_LINTERS[@]}" || ! python_works "$WORK/linters" "$1"; then
        pip_environment linters "${PYTHON_LINTERS[@]}"
    fi
    "$WORK/linters/bin/python" -m "$@"
}

lint_format() {
    need clang-format
    project_files '*.c' '*.h' '*.cc' | xargs "$(clang_tool clang-format)" --dry-run --Werror
}

# tidy_build NAME PATTERN: the files of a build directory whose paths match.
tidy_build() {
    local files
    files=$(ask_meson lint-database "$1")
    awk -v wanted="$2" -v only="${SAMEBITS_TIDY_ONLY:-.}" '$0 ~ wanted && $0 ~ only' <<<"$files" |
        xargs -r -P "$(nproc)" -n 1 "$(clang_tool clang-tidy)" --quiet --config-file=.clang-tidy \
            -p "$WORK/$1/lint" 2>&1 | sed -E '/^[0-9]+ warnings? generated/d'
}

# Uses a build directory for clang, with the benchmarks' peers, so that every file has a command.
lint_tidy() {
    need_benchmarks clang clang-tidy libcriterion-dev
    CC=clang CXX=clang++ configure lint -Dtests=enabled "-Dtargets=$(common_target)"
    build lint src/dropin/blas_names.h
    tidy_build lint .
    with_python tidy_build python/build /python/src/
}

lint_ruff() {
    python_tool ruff check --quiet .
    python_tool ruff format --quiet --diff .
}

# The source alone, and a folder at a time, since scripts in different folders may share a name.
lint_mypy() {
    local folder
    for folder in $(project_files '*.py' | xargs dirname | sort -u | grep -vE "^./python/samebits|/tests"); do
        python_tool mypy --no-error-summary --cache-dir "$WORK/mypy" "$folder"/*.py
    done
    mypy_package
}

lint_shellcheck() {
    need shellcheck
    # The parts of ./dev share variables, so they are checked as it includes them.
    project_files '*.sh' | grep -v '^./tools/dev/' |
        xargs shellcheck --external-sources --check-sourced dev .ci/run
}

dev_lint() {
    local tool
    (($# > 0)) || set -- format ruff mypy shellcheck tidy
    for tool in "$@"; do
        declare -F "lint_$tool" >/dev/null || misuse "unknown linter: $tool; see ./dev help"
        check "lint $tool" "lint_$tool"
    done
}
