# shellcheck shell=bash
# ./dev verify coefficients: the scripts in tools/coefficients reproduce the kernels' constants.

# Debian's mpmath belongs to the system's Python.
run_coefficient_script() {
    /usr/bin/python3 "tools/coefficients/$1" "${@:2}"
}

# prints_file FILE SCRIPT [ARGUMENT...]: apart from white space, which clang-format owns.
prints_file() {
    local printed
    printed=$(run_coefficient_script "${@:2}")
    cmp <(tr -d ' \n' <<<"$printed") <(tr -d ' \n' <"$1")
}

sollya_prints_file() {
    sollya "tools/coefficients/$2" | diff -U0 "$1" -
}

verify_coefficients() {
    local name
    need sollya python3-mpmath
    check "coefficients: f32" run_coefficient_script f32.py
    check "coefficients: f32 error bounds" run_coefficient_script f32_bounds.py
    check "coefficients: f64" sollya_prints_file kernels/f64/polynomials.h f64.sollya
    check "coefficients: wide" prints_file src/base/wide/constants.c wide.py
    for name in constants {exp,log,sin,asin,atan,erf,erfinv,gamma}_table; do
        check "coefficients: f64 $name" prints_file "kernels/f64/$name.h" f64_tables.py "$name"
    done
}
