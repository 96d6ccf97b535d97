# shellcheck shell=bash
# ./dev reference and ./dev appendix: the parts of the manual that scripts write.

dev_reference() {
    need python3
    python3 -B tools/docs/reference.py
}

write_operators() {
    local page
    has_torch || die "the list of operators needs PyTorch, which SAMEBITS_TORCH_PYTHON lacks"
    page=$(python -B tools/docs/operators.py)
    echo "$page" >docs/appendix/operators.md
    say "wrote docs/appendix/operators.md"
}

# run_for_appendix PAGE FILE: the output stays in the file, so that a long run is never lost.
run_for_appendix() {
    local runs arguments
    runs=$(python3 -B tools/docs/appendix.py "$1")
    mkdir -p "${2%/*}"
    say "the output goes to $2"
    while read -r -u 3 -a arguments; do
        (dev_bench "${arguments[@]}")
    done 3<<<"$runs" >"$2"
}

dev_appendix() {
    local file=${2:-$WORK/appendix/${1:-}.md}
    (($# <= 2)) || misuse "usage: ./dev appendix [PAGE [FILE]]"
    [[ $file == /* ]] || file=$CALLED_FROM/$file
    need python3
    if (($# == 0)); then
        python3 -B tools/docs/appendix.py
        echo "operators    the names of PyTorch's operators, which needs no benchmark"
    elif [[ $1 == operators ]]; then
        with_python write_operators
    else
        (($# == 2)) || run_for_appendix "$1" "$file"
        python3 -B tools/docs/appendix.py "$1" "$file"
        [[ $1 != f32 ]] || with_python python -B tools/docs/draw_chart.py
    fi
}
