# shellcheck shell=bash
# ./dev verify.

readonly VERIFY_STEPS=(sanitizers threads qemu compilers versions avx512 long lapack python numpy
    pytorch models pip wheel readme workflows fuzz coefficients rounding)

list_verify_steps() {
    cat <<'END'
sanitizers  the tests under AddressSanitizer and UndefinedBehaviorSanitizer, built with clang
threads     the tests of threads under ThreadSanitizer
qemu        the fingerprint on NEON, on SVE at 128 and 512 bits, and on an x86 CPU without AVX
compilers   the tests and the fingerprint with clang, and with gcc unoptimised and for this very CPU
versions    the tests and the fingerprint with conda-forge's Highway 1.4 and SLEEF 3.9
avx512      the fingerprint on AVX-512, in a Linux guest under Bochs
long        tests that take minutes or gigabytes
lapack      Netlib's testers of LAPACK; NumPy and SciPy from PyPI and conda-forge, and Octave
python      the Python tests that take minutes
numpy       NumPy's own tests, and everyday work in SciPy, scikit-learn, pandas and xarray
pytorch     the backend's tests and digests on the oldest PyTorch and the newest, which is 3 GB
models      small configurations of well-known models, Keras and ONNX, on the backend
wheel       the manylinux wheel, on a Debian 12 with nothing but Python; needs root
pip         pip installs the folder, a git URL, the sdist and a wheel, and names what is missing
readme      the README from top to bottom, on a bare Debian 12; needs root
workflows   actionlint on the workflow for GitHub Actions
fuzz        libFuzzer on values files, traces, saved accumulators and saved streams
coefficients  the scripts in tools/coefficients reproduce the kernels' constants, and bound their errors
rounding    every element-wise function against MPFR
END
}

# Clang links a sanitizer's runtime into programs only, so the shared library has undefined symbols.
configure_sanitized() {
    need_tests clang libclang-rt-dev
    CC=clang CXX=clang++ configure "$1" -Dtests=enabled -Db_lundef=false -Doptimization=1 "${@:2}"
}

verify_sanitizers() {
    local flags='-fno-sanitize-recover=all -gline-tables-only'
    # The SIMD shim inlines thousands of temporaries, and these checks on them make it compile six
    # times slower. The same kernels get every check when they are compiled as C.
    local for_shim='-Qunused-arguments -fno-sanitize-address-use-after-scope'
    for_shim+=' -fno-sanitize=null,alignment,object-size,pointer-overflow,vptr'
    configure_sanitized sanitizers -Db_sanitize=address,undefined "-Dtargets=$(common_target)" \
        "-Dc_args=$flags" "-Dcpp_args=$flags $for_shim"
    test_build sanitizers --timeout-multiplier 10 --no-suite exhaustive
}

verify_threads() {
    configure_sanitized threads -Db_sanitize=thread -Dtargets=scalar -Dc_args=-gline-tables-only
    build_suite threads threads
    TSAN_OPTIONS='halt_on_error=1 die_after_fork=0' \
        run_meson_tests threads --suite threads --no-suite long --timeout-multiplier 10
}

verify_compilers() {
    need_tests clang
    CC=clang CXX=clang++ configure clang -Dtests=enabled
    test_build clang --no-suite exhaustive
    CC=gcc CXX=g++ configure native -Dtests=enabled -Dc_args=-march=native -Dcpp_args=-march=native
    test_build native --no-suite exhaustive
    CC=gcc CXX=g++ configure debug --buildtype debug "-Dtargets=$(common_target)"
    build debug "$COMMAND"
    check "debug: fingerprint" same_fingerprint '.*' "$WORK/debug/$COMMAND"
}

built_with_new_versions() {
    "$WORK/versions/$COMMAND" info | grep 'Highway 1\.4.*SLEEF 3\.9'
}

verify_versions() {
    local prefix=$WORK/new-dependencies environment=(new-dependencies libhwy=1.4 sleef=3.9)
    need_tests
    was_made_with "${environment[@]}" || conda_environment "${environment[@]}"
    configure versions -Dtests=enabled "-Dpkg_config_path=$prefix/lib/pkgconfig"
    test_build versions --no-suite exhaustive
    check "versions: built with Highway 1.4 and SLEEF 3.9" built_with_new_versions
}

verify_long() {
    need_tests
    configure_release
    build release
    run_meson_tests release --setup all --suite long --num-processes 1
}

verify_lapack() {
    need_tests liblapack-test octave libopenblas-dev
    need_wheels
    need_conda_science
    configure_release
    build release
    check lapack env "SAMEBITS_COMMAND=$WORK/release/$COMMAND" \
        "SAMEBITS_DROPIN=$WORK/release/src/dropin/libsamebits-libm.so" \
        "SAMEBITS_PYTHONS=$WORK/wheels/bin/python:$WORK/conda-science/bin/python" \
        python3 -B tests/dropin/test_lapack.py
}

verify_workflows() {
    local environment=(actionlint actionlint=1.7)
    need shellcheck # for the workflow's own commands
    was_made_with "${environment[@]}" || conda_environment "${environment[@]}"
    check actionlint "$WORK/actionlint/bin/actionlint" .github/workflows/*.yml
}

verify_rounding() {
    local verifier=tools/verify/samebits-verify
    need_tests
    configure_release
    build release "$verifier"
    check "rounding $*" "$WORK/release/$verifier" "$@"
}

dev_verify() {
    local word for_verifier=()
    if [[ ${1:-} == --list ]]; then
        list_verify_steps
        exit
    fi
    (($# > 0)) || set -- "${VERIFY_STEPS[@]}"
    for word in "$@"; do
        if [[ " ${VERIFY_STEPS[*]} " == *" $word "* ]]; then
            stage "verify $word" "verify_$word"
        else
            for_verifier+=("$word")
        fi
    done
    ((${#for_verifier[@]} == 0)) || stage "verify rounding" verify_rounding "${for_verifier[@]}"
}
