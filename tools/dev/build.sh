# shellcheck shell=bash
# Build directories. Each has a name, and lives in $WORK.

# shellcheck disable=SC2034 # for the other parts
readonly COMMAND=tools/command/samebits

# forget NAME: see forget.py.
forget() {
    python3 tools/dev/forget.py "$WORK/$1"
}

# configure NAME [OPTION...]: sets the directory up anew, for these options and for the machine as it
# is now. Ninja then rebuilds only what that changed.
configure() {
    local directory=$WORK/$1 options=("-Dwerror=${SAMEBITS_WERROR:-false}")
    [[ $* == *-Dtargets=* ]] || options+=("-Dtargets=${SAMEBITS_TARGETS:-auto}")
    mkdir -p "$directory"
    forget "$1"
    if ! meson setup --prefix "$directory/installed" --libdir lib "${options[@]}" "${@:2}" \
        "$directory" >"$directory/setup.log" 2>&1; then
        cat "$directory/setup.log" >&2
        return 1
    fi
    grep WARNING "$directory/setup.log" >&2 || true
}

# build NAME [TARGET...]. Progress shows in a terminal; a log gets only warnings and errors.
build() {
    say "building in $WORK/$1"
    if [[ -t 2 ]]; then
        ninja -j "$(nproc)" -C "$WORK/$1" "${@:2}" >&2
    else
        ninja -j "$(nproc)" -C "$WORK/$1" "${@:2}" | sed -E '/^(\[[0-9]+\/[0-9]+\]|ninja: (Entering|no work))/d' >&2
    fi
}

# ask_meson QUESTION NAME [ARGUMENT...]: see meson_query.py.
ask_meson() {
    python3 tools/dev/meson_query.py "$1" "$WORK/$2" "${@:3}"
}

# build_suite NAME SUITE [TARGET...]: only what that suite of tests needs, and these targets.
build_suite() {
    local listing targets
    listing=$(ask_meson targets "$1" "$2")
    read -ra targets <<<"$listing ${*:3}"
    ((${#targets[@]} == 0)) || build "$1" "${targets[@]}"
}

# The one SIMD target that slow builds keep: the one that this CPU most likely runs.
common_target() {
    case $(uname -m) in
    x86_64) echo avx2 ;;
    aarch64) echo neon ;;
    *) echo scalar ;;
    esac
}
