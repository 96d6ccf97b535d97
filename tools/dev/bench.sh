# shellcheck shell=bash
# ./dev bench. The programs are found by name: see bench/meson.build.

readonly RELEASED_COMMIT=786ea8c

need_benchmarks() {
    need_library libmpfr-dev libxnnpack-dev libpthreadpool-dev libopenblas-dev \
        librandom123-dev "${MPI_PACKAGES[@]}" "$@"
}

# One path a line: ninja targets, then scripts.
benchmark_paths() {
    ask_meson benchmarks bench
    project_files 'bench_*.py'
}

benchmark_name() {
    local name=${1##*/bench[-_]}
    echo "${name%.py}"
}

# export_library VARIABLE NAME LIBRARY: builds a shared library for a benchmark to load, and puts its
# path in the variable, unless that already names one.
export_library() {
    local file
    [[ -z ${!1:-} ]] || return 0
    file=$(ask_meson shared-library "$2" "$3")
    build "$2" "$file"
    export "$1=$WORK/$2/$file"
}

# The last release, built with today's compiler and options.
export_released_library() {
    local name=released-$RELEASED_COMMIT
    local source=$WORK/$name-source
    if [[ ! -d $source ]]; then
        need git
        git cat-file -e "$RELEASED_COMMIT" || die "this needs a git clone with commit $RELEASED_COMMIT"
        rm -rf "$source.partial"
        mkdir -p "$source.partial"
        git archive "$RELEASED_COMMIT" | tar -x -C "$source.partial"
        mv "$source.partial" "$source"
    fi
    configure "$name" -Dtests=disabled "$source"
    export_library SAMEBITS_RELEASED_LIBRARY "$name" samebits
}

run_python_benchmark() {
    export_library SAMEBITS_LIBRARY bench samebits
    export_library SAMEBITS_TIMER bench timer
    if [[ $1 == */bench_blas.py || $1 == */bench_numpy.py ]]; then
        need_wheels
        build bench
        export SAMEBITS_COMMAND=$WORK/bench/$COMMAND SAMEBITS_WHEELS_PYTHON=$WORK/wheels/bin/python
    fi
    PYTHONPATH=$ROOT/bench/common with_python run_bench_script "$@"
}

run_benchmark() {
    printf '## %s\n\n' "$(benchmark_name "$1")"
    if [[ $1 == *.py ]]; then
        run_python_benchmark "$@"
    elif [[ $1 == bench/mpi/* ]]; then
        build bench "$1"
        tests/mpi/mpirun.sh "${1##*-}" 2 "$WORK/bench/$1" "${1##*-}"
    else
        if [[ $1 == */bench-release ]]; then
            export_library SAMEBITS_LIBRARY bench samebits
            export_released_library
        fi
        build bench "$1"
        "$WORK/bench/$1" "${@:2}"
    fi
}

dev_bench() {
    local path paths found=false
    need_benchmarks
    configure bench
    paths=$(benchmark_paths)
    for path in $paths; do
        if [[ ${1:-} == --list ]]; then
            benchmark_name "$path"
        elif (($# == 0)) || [[ $1 == "$(benchmark_name "$path")" ]]; then
            run_benchmark "$path" "${@:2}"
        else
            continue
        fi
        found=true
    done
    # Any other first argument is a kernel or an option of the element-wise benchmark.
    $found || run_benchmark bench/elementwise/bench-elementwise "$@"
}
