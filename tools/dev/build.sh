# shellcheck shell=bash
# Build directories. Each has a name, and lives in $WORK.

readonly COMMAND=tools/command/samebits

# configure NAME [OPTION...]: sets the directory up, or again if its options have changed.
configure() {
    local directory=$WORK/$1 again=()
    local options=(--prefix "$WORK/$1/installed" --libdir lib "-Dwerror=${SAMEBITS_WERROR:-false}")
    [[ $* == *-Dtargets=* ]] || options+=("-Dtargets=${SAMEBITS_TARGETS:-auto}")
    options+=("${@:2}")
    [[ $(cat "$directory/.options" 2>/dev/null) != "${options[*]}" ]] || return 0

    say "configuring $directory"
    [[ ! -f $directory/build.ninja ]] || again=(--reconfigure)
    mkdir -p "$directory"
    if ! meson setup "${again[@]}" "${options[@]}" "$directory" >"$directory/setup.log" 2>&1; then
        cat "$directory/setup.log" >&2
        return 1
    fi
    grep -h WARNING "$directory/setup.log" >&2 || true
    echo "${options[*]}" >"$directory/.options"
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
    build "$1" build.ninja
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
