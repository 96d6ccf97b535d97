# shellcheck shell=bash
# ./dev bench. The programs are found by name: see bench/meson.build.

need_benchmarks() {
    need_library python3 libmpfr-dev libxnnpack-dev libpthreadpool-dev libopenblas-dev \
        librandom123-dev "$@"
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

run_python_benchmark() {
    build bench src/libsamebits.so
    SAMEBITS_LIBRARY=$WORK/bench/src/libsamebits.so PYTHONPATH=$ROOT/bench/common \
        with_python run_bench_script "$@"
}

run_benchmark() {
    printf '## %s\n\n' "$(benchmark_name "$1")"
    if [[ $1 == *.py ]]; then
        run_python_benchmark "$@"
    else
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
