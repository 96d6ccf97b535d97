#!/usr/bin/env bash
# The report of `./dev machine`, from steps that stand in for the real ones: `./dev test dev`.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cd "$ROOT"
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
WORK=$SCRATCH/work
REPORT=$SCRATCH/report.md
source tools/dev/report.sh
source tools/dev/machine.sh

has() {
    grep -qxF -- "$1" "$REPORT" || die "no line '$1' in: $(<"$REPORT")"
}

has_step() {
    grep -qF "| $1 | $2 |" "$REPORT" || die "no step '$1' that is $2 in: $(<"$REPORT")"
}

fails_midway() {
    echo "# wrong in $ROOT/src"
    echo "cause" >&2
    false
    echo "carried on"
}

a_failed_step_is_reported_and_the_rest_run() {
    open_machine_report "$REPORT"
    machine_step first end fails_midway
    machine_step second tables printf '## name\n| a | b |\n'
    ! close_machine_report || die "the run passed"
    has_step first FAILED
    has_step second ok
    has '    # wrong in ./src'
    has '    cause'
    has '| a | b |'
    grep -qF '**1 passed, 1 failed**' "$REPORT"
    ! grep 'carried on' "$REPORT"
}

an_unfinished_run_says_so() {
    open_machine_report "$REPORT"
    machine_step first text echo result
    has '    result'
    grep -q 'not finished' "$REPORT"
    close_machine_report
    ! grep 'not finished' "$REPORT"
}

only_an_earlier_report_is_replaced() {
    echo notes >"$REPORT"
    ! (open_machine_report "$REPORT") || die "it took another file"
    ! (open_machine_report "$SCRATCH") || die "it took a folder"
    ! (open_machine_report "$SCRATCH/missing/report.md") || die "it took a missing folder"
    has notes
    rm "$REPORT"
    for name in earlier later; do
        open_machine_report "$REPORT"
        machine_step "$name" end true
    done
    has_step later ok
    ! grep earlier "$REPORT"
}

for name in a_failed_step_is_reported_and_the_rest_run an_unfinished_run_says_so \
    only_an_earlier_report_is_replaced; do
    rm -f "$REPORT"
    check "machine: ${name//_/ }" "$name"
done
