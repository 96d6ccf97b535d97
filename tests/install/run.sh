#!/usr/bin/env bash
# Uses an installed samebits from outside the checkout. `./dev test install` installs one, and puts
# it on the search paths of the shell, pkg-config, CMake and the loader.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=tools/dev/report.sh
source "$ROOT/tools/dev/report.sh"

PREFIX=$(pkg-config --variable=prefix samebits)
LIB=$PREFIX/lib
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
cp -r "$ROOT/tests/install/project/." "$SCRATCH"
cd "$SCRATCH"

# Shows a command's output only if it fails.
quietly() {
    "$@" >output.log 2>&1 || {
        cat output.log
        return 1
    }
}

# lacks PATTERN COMMAND...: the command succeeds, and no line of its output matches.
lacks() {
    local output
    output=$("${@:2}")
    if grep -E "$1" <<<"$output"; then
        return 1
    fi
}

# only PATTERN: standard input has lines, and all of them match.
only() {
    awk -v pattern="$1" '$0 !~ pattern { print "unexpected: " $0; bad = 1 } END { exit bad || !NR }'
}

command_runs() {
    "$PREFIX/bin/samebits" --version | grep -F "$(pkg-config --modversion samebits)"
}

pkg_config_links_the_shared_library_without_libstdcxx() {
    local flags
    read -ra flags <<<"$(pkg-config --cflags --libs samebits)"
    cc -std=c99 -Wall -Wextra -Wpedantic -Werror main.c "${flags[@]}" -o shared
    ./shared
    ldd shared | grep -F "$LIB/libsamebits.so" >/dev/null
    lacks 'libstdc\+\+|libc\+\+|libhwy' ldd shared
}

# Every member of the archive is linked, so that none may need a library that pkg-config omits.
pkg_config_links_the_archive_without_libstdcxx() {
    local flags
    read -ra flags <<<"$(pkg-config --static --cflags --libs samebits)"
    cc main.c "${flags[@]/#-lsamebits/-Wl,--whole-archive,-l:libsamebits.a,--no-whole-archive}" -o static
    ./static
    lacks 'libsamebits|libstdc\+\+|libc\+\+|libhwy' ldd static
}

every_header_compiles_as_c_and_cxx() {
    local header
    CPATH=$(pkg-config --variable=includedir mpich) && export CPATH
    for header in "$PREFIX"/include/*.h "$PREFIX"/include/samebits/*.h; do
        echo 'int main(void) { return 0; }' |
            cc -x c -std=c99 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I"$PREFIX/include" -include "$header" -
        c++ -x c++ -std=c++11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -I"$PREFIX/include" "$header"
    done
}

only_sb_symbols_are_exported() {
    local library
    for library in "$LIB"/libsamebits{,-sweep,-openmpi,-mpich}.so; do
        nm -D --defined-only --format=just-symbols "$library" | only '^sb_'
    done
}

every_declared_function_is_exported() {
    local declared exported
    declared=$(cc -E -P "$PREFIX/include/samebits.h" | tr '\n' ' ' |
        grep -oP 'visibility\("default"\)\)\)[^(;]*?\K\bsb_\w+(?=\()' | sort -u)
    exported=$(nm -D --defined-only --format=just-symbols "$LIB/libsamebits.so" | sort -u)
    diff <(echo "$declared") <(echo "$exported")
}

# Programs link against these for ever, so a line may be added to the record but never removed.
the_exported_symbols_are_the_recorded_ones() {
    nm -D --defined-only --format=just-symbols "$LIB"/libsamebits{,-sweep,-mpich}.so | grep '^sb_' |
        LC_ALL=C sort | diff "$ROOT/tests/install/symbols.txt" -
}

# The vector names follow from these, and tests/dropin holds them to glibc's.
the_drop_in_exports_the_recorded_names_and_needs_only_glibc() {
    nm -D --defined-only --format=just-symbols "$LIB/libsamebits-libm.so" | grep -v '^_ZGV' |
        LC_ALL=C sort | diff "$ROOT/tests/install/libm_symbols.txt" -
    readelf -d "$LIB/libsamebits-libm.so" | grep NEEDED | only '[[](lib[cm][.]so|libpthread|ld-linux)'
    nm -D --undefined-only --format=just-symbols "$LIB/libsamebits-libm.so" | sed 's/@.*//' >needed
    # shellcheck disable=SC2016 # the $0 is awk's
    lacks . awk 'NR == FNR { ours[$0]; next } $0 in ours' "$ROOT/tests/install/libm_symbols.txt" needed
}

pkg_config_links_blas_and_lapack_which_need_only_glibc() {
    local flags
    read -ra flags <<<"$(pkg-config --libs samebits-lapack)"
    cc linear.c "${flags[@]}" -o linear
    ./linear
    ldd linear | only 'vdso|ld-linux|lib(c|m|dl|pthread|samebits-blas|samebits-lapack)[.]so'
    grep -F 'University of Tennessee' "$LIB/samebits/LAPACK-LICENSE" >/dev/null
}

# Those that end in an underscore, or start with cblas_ or scipy_, are BLAS's or LAPACK's own.
blas_and_lapack_export_nothing_by_accident() {
    nm -Dgj --defined-only "$LIB"/libsamebits-{blas,lapack}.so "$LIB/samebits/libblas.so.3" |
        only '^$|:$|^[a-z0-9_]+_$|^(scipy_)?cblas_|^(RowMajorStrg|CBLAS_CallFromC|samebits_blas_follow_(threads|target))$'
}

# The rest are names of libm, libmvec and BLAS, which it passes on.
the_tracer_needs_only_glibc_and_keeps_its_own_names_private() {
    readelf -d "$LIB/libsamebits-trace.so" | grep NEEDED | only '[[](lib(c|m|dl)[.]so|libpthread|ld-linux)'
    lacks '^(trace_|blas_|TRACE_|XXH)' nm -Dj --defined-only "$LIB/libsamebits-trace.so"
}

the_command_finds_the_drop_in_after_a_move() {
    cp -r "$PREFIX" moved
    env -u LD_LIBRARY_PATH moved/bin/samebits run -- cat /proc/self/maps >maps
    grep -F "$(realpath moved)/lib/libsamebits-libm.so" maps >/dev/null
    env -u LD_LIBRARY_PATH moved/bin/samebits trace -o a.trace -- awk 'BEGIN { print exp(1) }' >/dev/null
    moved/bin/samebits diff a.trace a.trace >/dev/null
}

# Weak symbols too: one that two targets share could run AVX-512 code on any CPU.
the_archive_defines_only_our_names() {
    nm -g --defined-only "$LIB/libsamebits.a" | awk 'NF == 3 { print $3 }' | only '^sbi?_'
}

cmake_finds_the_libraries() {
    quietly cmake -G Ninja -S . -B cmake-build
    quietly cmake --build cmake-build
    cmake-build/with_shared
    cmake-build/with_static
    lacks libsamebits ldd cmake-build/with_static
    cmake-build/with_libm
    cmake-build/with_lapack
}

# Unoptimised and without SIMD, because this builds the whole library once more.
meson_builds_it_as_a_subproject() {
    mkdir -p subprojects
    ln -s "$ROOT" subprojects/samebits
    unset LD_LIBRARY_PATH
    quietly meson setup meson-build --force-fallback-for=samebits --buildtype plain -Dsamebits:targets=scalar
    quietly ninja -C meson-build user
    meson-build/user
    ldd meson-build/user | grep -F subprojects/samebits >/dev/null
}

without_lapack_the_command_names_the_package() {
    unset LD_LIBRARY_PATH
    quietly meson setup no-lapack "$ROOT" --buildtype plain -Dtargets=scalar -Dtests=disabled -Dlapack=none -Dmpi=none
    quietly ninja -C no-lapack
    no-lapack/tools/command/samebits run true 2>&1 | grep -F liblapack-dev >/dev/null
    lacks . no-lapack/tools/command/samebits run --only libm,blas true 2>output.log
    [[ ! -s output.log ]]
    if no-lapack/tools/command/samebits run --only lapack true 2>output.log; then
        return 1
    fi
}

# The library is built once more, from a copy in which each struct that may grow has a new member.
released_programs_run_after_the_structs_have_grown() {
    local release
    mkdir grown
    find "$ROOT" -mindepth 1 -maxdepth 1 ! -name '.*' ! -name 'build*' -exec cp -r -t grown {} +
    python3 "$ROOT/tests/released/headers.py" grown/include
    grep -r of_a_later_release grown/include >/dev/null
    unset LD_LIBRARY_PATH
    quietly meson setup grown/build grown --buildtype plain -Dtargets=scalar
    for release in "$ROOT"/tests/released/*/include; do
        release=$(basename "${release%/include}")
        quietly ninja -C grown/build "tests/released/test_program_${release//./_}"
        "grown/build/tests/released/test_program_${release//./_}"
    done
}

# is_refused FLAG COMMAND...
is_refused() {
    rm -rf refused
    if "${@:2}" refused "$ROOT" >output.log 2>&1; then
        die "configured with $1"
    fi
    grep -E "ERROR.*$1" output.log >/dev/null
}

unsafe_math_flags_are_refused() {
    is_refused -ffast-math env CFLAGS='-O2 -ffast-math' meson setup
    is_refused -Ofast meson setup -Dcpp_args=-Ofast
    is_refused -Ofast env LDFLAGS=-Ofast meson setup
}

for name in command_runs pkg_config_links_the_shared_library_without_libstdcxx \
    pkg_config_links_the_archive_without_libstdcxx every_header_compiles_as_c_and_cxx \
    only_sb_symbols_are_exported every_declared_function_is_exported \
    the_exported_symbols_are_the_recorded_ones the_command_finds_the_drop_in_after_a_move \
    the_drop_in_exports_the_recorded_names_and_needs_only_glibc \
    pkg_config_links_blas_and_lapack_which_need_only_glibc blas_and_lapack_export_nothing_by_accident \
    the_tracer_needs_only_glibc_and_keeps_its_own_names_private \
    without_lapack_the_command_names_the_package \
    the_archive_defines_only_our_names cmake_finds_the_libraries meson_builds_it_as_a_subproject \
    released_programs_run_after_the_structs_have_grown unsafe_math_flags_are_refused; do
    check "install: ${name//_/ }" "$name"
done
