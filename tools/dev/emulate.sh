# shellcheck shell=bash
# Targets that this CPU lacks, under emulation. Criterion does not work there, so what runs is the
# fingerprint and the plain programs of the Meson suite "emulated".

readonly ARM64_SYSROOT=${SAMEBITS_ARM64_SYSROOT:-$WORK/arm64-sysroot}

# emulate NAME TARGET EMULATOR...
emulate() {
    local name=$1 target=$2 emulator=("${@:3}") label="$2 (${*:3:3})" commands test command
    check "$label: fingerprint" same_fingerprint "$target" "${emulator[@]}" "$WORK/$name/$COMMAND"
    commands=$(ask_meson commands "$name" emulated)
    while IFS=$'\t' read -r test command; do
        [[ -z $test ]] || check "$label: $test" eval "${emulator[*]@Q} $command </dev/null"
    done <<<"$commands"
}

# prefers_neon EMULATOR...
prefers_neon() {
    "$@" "$WORK/arm64/$COMMAND" info --json | python3 -c 'import json, sys
info = json.load(sys.stdin)
sys.exit((info["target"], info["targets"]) != ("neon", ["scalar", "sve", "neon"]))'
}

configure_arm64() {
    local sysroot=$ARM64_SYSROOT ccache=
    if [[ ! -d $sysroot ]]; then
        private_apt arm64 apt-get update -qq || true # a source may lack this architecture
        unpack_packages arm64 "$sysroot" libhwy-dev libsleef-dev libsleef3
    fi
    ! has_command ccache || ccache="'ccache'"
    printf "[constants]\nsysroot = '%s'\nccache = [%s]\n" "$sysroot" "$ccache" >"$WORK/arm64.ini"
    configure arm64 -Dtargets=neon,sve --cross-file "$WORK/arm64.ini" \
        --cross-file tools/cross/aarch64.ini
}

verify_qemu() {
    local libraries=(-L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$ARM64_SYSROOT/usr/lib/aarch64-linux-gnu")
    local with_sve=("${libraries[@]}" -E SAMEBITS_TARGET=sve)
    [[ $(uname -m) == x86_64 ]] || die "this step needs an x86-64 host"
    need_tests qemu-user g++-aarch64-linux-gnu
    unset SAMEBITS_TARGET

    configure_release
    build_suite release emulated "$COMMAND"
    emulate release scalar qemu-x86_64 -cpu Nehalem &

    configure_arm64
    build_suite arm64 emulated "$COMMAND"
    wait $!
    check "neon is the default beside sve" prefers_neon qemu-aarch64 -cpu max "${libraries[@]}"
    emulate arm64 sve qemu-aarch64 -cpu max,sve-default-vector-length=16 "${with_sve[@]}" &
    emulate arm64 neon qemu-aarch64 -cpu cortex-a72 "${libraries[@]}"
    emulate arm64 sve qemu-aarch64 -cpu max,sve-default-vector-length=64 "${with_sve[@]}"
    wait $!
}
