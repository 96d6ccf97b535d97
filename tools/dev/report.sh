# shellcheck shell=bash
# Messages, and the count of checks that passed and failed.

say() {
    printf 'dev: %s\n' "$*" >&2
}

die() {
    say "$*"
    exit 1
}

misuse() {
    say "$*"
    exit 2
}

# The tally is a file with a line for each result: "PASSED FAILED NAME". Nested commands share the
# outermost one's, and only that one prints the total.
open_tally() {
    if [[ -z ${SAMEBITS_TALLY:-} ]]; then
        SAMEBITS_TALLY=$(mktemp)
        export SAMEBITS_TALLY
        OWN_TALLY=$SAMEBITS_TALLY
        trap 'rm -f "$OWN_TALLY"' EXIT
    fi
}

close_tally() {
    [[ -n ${OWN_TALLY:-} ]] || return 0
    awk '{ passed += $1; failed += $2 }
         $2 > 0 { $1 = $2 = ""; sub(/^ +/, ""); print "FAILED: " $0 }
         END { printf "%d passed, %d failed\n", passed, failed; exit failed > 0 }' "$OWN_TALLY"
}

# Runs a command in a subshell that stops at its first error, and leaves the exit status in STATUS.
# Bash would ignore `set -e` inside it if it stood in an `if` or before `||`.
isolate() {
    set +e
    (
        set -e
        "$@"
    )
    STATUS=$?
    set -e
}

# check NAME COMMAND...: counts the command as one check, and carries on if it fails.
check() {
    local name=$1 start=$SECONDS
    isolate "${@:2}"
    if ((STATUS == 0)); then
        say "ok: $name ($((SECONDS - start)) s)"
        echo "1 0 $name" >>"$SAMEBITS_TALLY"
    else
        say "FAILED: $name"
        echo "0 1 $name" >>"$SAMEBITS_TALLY"
    fi
}

# stage NAME COMMAND...: for a command that counts its own checks. One that stops early is a failure.
stage() {
    local name=$1 start=$SECONDS
    say "== $name"
    isolate "${@:2}"
    ((STATUS == 0)) || echo "0 1 $name stopped early" >>"$SAMEBITS_TALLY"
    say "== $name took $((SECONDS - start)) s"
}
