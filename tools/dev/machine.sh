# shellcheck shell=bash
# ./dev machine: check and time everything on this CPU, and write one file about it.

readonly MACHINE_PARTS=$WORK/machine

# Prints its input as a Markdown block of code, without the paths that may name the user.
as_block() {
    local line
    while IFS= read -r line || [[ -n $line ]]; do
        line=${line//"$WORK"/build-dev}
        line=${line//"$ROOT"/.}
        [[ ${HOME:-/} == / ]] || line=${line//"$HOME"/\~}
        printf '    %s\n' "${line##*$'\r'}"
    done
    echo
}

# write_machine_report VERDICT: the file is replaced whole, so an interrupted run leaves a sound one.
write_machine_report() {
    {
        printf '# samebits on one machine\n\nReport format 1, %s. **%s**\n\n' "$(date -u +%F)" "$1"
        printf '| Step | Result | Seconds |\n|---|---|---|\n'
        cat "$MACHINE_PARTS/steps"
        echo
        cat "$MACHINE_PARTS/sections"
    } >"$MACHINE_REPORT.partial"
    mv "$MACHINE_REPORT.partial" "$MACHINE_REPORT"
}

open_machine_report() {
    MACHINE_REPORT=$1
    rm -rf "$MACHINE_PARTS"
    mkdir -p "$MACHINE_PARTS"
    [[ ! -e $1 || -f $1 ]] || misuse "$1 is not a regular file"
    [[ -d ${1%/*}/ && -w ${1%/*}/ ]] || misuse "cannot write in the folder ${1%/*}/"
    [[ ! -s $1 || $(head -n 1 "$1") == '# samebits on one machine' ]] ||
        misuse "$1 holds something other than an earlier report, so it is left as it is"
    touch "$MACHINE_PARTS/steps" "$MACHINE_PARTS/sections"
}

# machine_step NAME KEEP COMMAND...: carries on if it fails, and then keeps the end of its messages.
# KEEP says what the report has of its output: the end, all the text, or tables in Markdown.
machine_step() {
    local name=$1 keep=$2 start=$SECONDS result=ok log=$MACHINE_PARTS/$1
    say "$name; see $log.out and .err"
    isolate "${@:3}" >"$log.out" 2>"$log.err" </dev/null
    ((STATUS == 0)) || result=FAILED
    {
        printf '## %s\n\n' "$name"
        case $keep-$result in
        tables-*) sed '/^## /d' "$log.out" ;;
        text-*) as_block <"$log.out" ;;
        end-ok) tail -n 5 "$log.out" | as_block ;;
        end-FAILED) tail -n 200 "$log.out" | as_block ;;
        esac
        [[ $result == ok ]] || tail -n 50 "$log.err" | as_block
    } >>"$MACHINE_PARTS/sections"
    echo "| $name | $result | $((SECONDS - start)) |" >>"$MACHINE_PARTS/steps"
    write_machine_report "The run has not finished."
}

close_machine_report() {
    local verdict
    verdict=$(awk '{ failed += / FAILED /} END { print NR - failed " passed, " failed " failed" }' \
        "$MACHINE_PARTS/steps")
    write_machine_report "$verdict"
    say "wrote $MACHINE_REPORT"
    echo "$verdict"
    [[ $verdict == *' 0 failed' ]]
}

describe_machine() {
    echo "commit: $(git describe --always --dirty 2>/dev/null || echo unknown)"
    uname -srm
    sed -n 's/^PRETTY_NAME=//p' /etc/os-release || true
    getconf GNU_LIBC_VERSION || true
    LC_ALL=C lscpu | grep -v '^ *Vulnerability'
    sed 's/^/bytes in an SVE vector: /' /proc/sys/abi/sve_default_vector_length 2>/dev/null || true
}

build_for_machine() {
    configure_release
    build release "$COMMAND" >&2
    "$WORK/release/$COMMAND" info | sed '/^$/,$d'
}

# time_program PATH [ARGUMENT...]: unlike `./dev bench NAME`, this leaves out a script of that name.
time_program() {
    configure bench
    run_benchmark "$@"
}

# time_gemm_on TARGET [TABLE...]: this program times one target in a run.
time_gemm_on() {
    SAMEBITS_TARGET=$1 time_program bench/linalg/bench-gemm "${@:2}"
}

# check_machine_quickly TARGET...: needs no Python packages.
check_machine_quickly() {
    local target
    machine_step "a sample against MPFR" end ./dev verify --step 4099
    machine_step "speed of element-wise functions" tables \
        time_program bench/elementwise/bench-elementwise --peers f32 f64
    machine_step "speed of reductions" tables time_program bench/reduce/bench-reduce vector scalar
    for target in "$@"; do
        machine_step "speed of gemm on $target" tables time_gemm_on "$target" square rows
    done
}

# check_machine_fully TARGET...: the proof comes last, since it takes longest.
check_machine_fully() {
    local target name
    machine_step "tests" end ./dev test library python install
    machine_step "list of benchmarks" text ./dev bench --list
    while read -r name; do
        # That of the last release compares two versions of samebits, and needs git's history.
        [[ $name == gemm || $name == release ]] ||
            machine_step "speed of $name" tables ./dev bench "$name"
    done < <(sort -u "$MACHINE_PARTS/list of benchmarks.out")
    for target in "$@"; do
        machine_step "speed of gemm on $target" tables time_gemm_on "$target"
    done
    machine_step "every input against MPFR" text ./dev verify rounding
}

dev_machine() {
    local depth=fully file target targets samebits=$WORK/release/$COMMAND
    if [[ ${1:-} == --quick ]]; then
        depth=quickly
        shift
    fi
    [[ $# -le 1 && ${1:-} != -* ]] || misuse "usage: ./dev machine [--quick] [FILE]"
    file=${1:-$WORK/machine.md}
    [[ $file == /* ]] || file=$CALLED_FROM/$file
    open_machine_report "$file"
    need_tests cmake
    need_benchmarks
    unset SAMEBITS_TARGET SAMEBITS_THREADS SAMEBITS_TALLY

    machine_step "machine" text describe_machine
    machine_step "build" text build_for_machine
    read -ra targets < <(sed -n 's/^targets *//p' "$MACHINE_PARTS/build.out") || true
    for target in "${targets[@]}"; do
        machine_step "fingerprint on $target" end \
            same_fingerprint "$target" env "SAMEBITS_TARGET=$target" "$samebits"
    done
    if ((${#targets[@]} > 0)); then
        machine_step "sweep" end "$samebits" sweep
        "check_machine_$depth" "${targets[@]:${#targets[@]} > 1}" # scalar, only if it is alone
    fi
    close_machine_report
}
