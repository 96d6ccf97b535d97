# shellcheck shell=bash
# ./dev verify fuzz: libFuzzer on each parser of users' bytes. Inputs that it finds worth keeping stay
# in the build directory, so each run goes on from the last.

verify_fuzz() {
    local name corpus flags='-fsanitize=fuzzer-no-link -fno-sanitize-recover=all'
    configure_sanitized fuzz -Db_sanitize=address,undefined -Dtargets=scalar \
        "-Dc_args=$flags -gline-tables-only"
    for name in accumulator stream trace values; do
        corpus=$WORK/fuzz/corpus/$name
        mkdir -p "$corpus"
        [[ $name != trace ]] || cat tests/trace/format_1/* | head -c -1 >"$corpus/both"
        build fuzz "tests/fuzz/fuzz-$name"
        check "fuzz $name" "$WORK/fuzz/tests/fuzz/fuzz-$name" "$corpus" -verbosity=0 -max_len=8192 \
            -max_total_time="${SAMEBITS_FUZZ_SECONDS:-120}" -artifact_prefix="$WORK/fuzz/" \
            -print_final_stats=1 -close_fd_mask=1
    done
}
