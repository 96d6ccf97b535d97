# shellcheck shell=bash
# ./dev test and ./dev fingerprint.

readonly FINGERPRINT=$ROOT/tests/fingerprint.txt

# run_meson_tests NAME [ARGUMENT...]: runs tests that are already built, and counts them.
run_meson_tests() {
    local log=$WORK/$1/meson-logs/testlog results status=0
    rm -f "$log"*.json # a --setup adds its name
    meson test -C "$WORK/$1" --no-rebuild --print-errorlogs "${@:2}" || status=$?
    grep -qs . "$log"*.json || die "no test ran in $WORK/$1"
    results=$(ask_meson results "$1")
    echo "$results" >>"$SAMEBITS_TALLY"
    # A failure of Meson's that no test accounts for must not pass in silence.
    ((status == 0)) || grep -qE '^[0-9]+ [1-9]' <<<"$results"
}

# same_fingerprint TARGET COMMAND...: `COMMAND fingerprint` gives the committed hashes, and says that
# it ran on a target that matches the pattern. An emulator may well run some other one.
same_fingerprint() {
    local output
    output=$("${@:2}" fingerprint 2>&1) || die "the fingerprint did not finish: $output"
    grep -x "samebits: fingerprint on $1" <<<"$output" || die "not on $1: ${output%%$'\n'*}"
    grep -v '^samebits: fingerprint on ' <<<"$output" |
        diff -U0 --label tests/fingerprint.txt --label "this run" "$FINGERPRINT" - ||
        die "results differ; only if kernels were added, run ./dev fingerprint"
}

# Builds everything in a configured directory, then runs its tests and compares its fingerprint.
test_build() {
    build "$1"
    run_meson_tests "$1" --no-suite long "${@:2}"
    check "$1: fingerprint" same_fingerprint '.*' "$WORK/$1/$COMMAND"
    check "$1: scalar fingerprint" same_fingerprint scalar env SAMEBITS_TARGET=scalar "$WORK/$1/$COMMAND"
}

configure_release() {
    configure release -Dtests=enabled
}

# Installs the release build under its own prefix, and runs a command that must find it there.
with_installation() {
    local prefix=$WORK/release/installed
    build release
    rm -rf "$prefix"
    meson install -C "$WORK/release" --no-rebuild --quiet
    PATH=$prefix/bin:$PATH \
        PKG_CONFIG_PATH=$prefix/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH} \
        CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH} \
        LD_LIBRARY_PATH=$prefix/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$@"
}

test_one() {
    case $1 in
    dev) tests/dev/test_any_order.sh && tests/dev/test_machine.sh ;;
    library) test_build release ;;
    install) with_installation tests/install/run.sh ;;
    python) test_python ;;
    docs) with_installation with_python run_doc_snippets ;;
    *) build release && run_meson_tests release "$1" ;;
    esac
}

dev_test() {
    local name
    need_tests cmake
    configure_release
    (($# > 0)) || set -- dev library python install docs
    for name in "$@"; do
        stage "test $name" test_one "$name"
    done
}

# rewrite FILE COMMAND...: shows how the command's output differs from the file, and replaces it.
rewrite() {
    local hashes
    hashes=$("${@:2}") || die "$1 is left as it was"
    diff -U0 "$1" - <<<"$hashes" || true
    echo "$hashes" >"$1"
    say "wrote $1; a line that changed means that users' results change too"
}

rewrite_torch_digests() {
    if has_torch; then
        rewrite python/tests/torch/digests.txt python python/tests/torch/pinned.py
    else
        skip_for_torch python/tests/torch/digests.txt
    fi
}

dev_fingerprint() {
    need_library
    configure release
    build release "$COMMAND"
    rewrite "$FINGERPRINT" "$WORK/release/$COMMAND" fingerprint
    with_python rewrite_torch_digests
}
