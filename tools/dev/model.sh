# shellcheck shell=bash
# ./dev model: see model.py.

# build_modelled BUILD TARGET TARGET [NAME...]
build_modelled() {
    local target listing='' objects
    for target in "$2" "$3"; do
        listing+=" $(python3 -B tools/dev/model.py objects "$target" "${@:4}")"
    done
    read -ra objects <<<"$listing"
    build "$1" "${objects[@]}"
}

dev_model() {
    [[ $(uname -m) == x86_64 ]] || die "this step needs an x86-64 host"
    need_library llvm-19 g++-aarch64-linux-gnu
    configure model -Dtargets=avx2,avx512 -Dtests=disabled
    build_modelled model avx2 avx512 "$@"
    configure_arm64
    build_modelled arm64 neon sve "$@"
    python3 -B tools/dev/model.py tables "$WORK" "$@"
    say "llvm-mca's reports are in $WORK/model/reports"
}
