#include "command.h"

const char MAIN_HELP[] =
    "usage: samebits COMMAND [FUNCTION...] [OPTION...]\n"
    "       samebits run|check|trace [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs programs on math kernels whose bits do not depend on length, layout or CPU, and checks\n"
    "and times those.\n"
    "\n"
    "Commands:\n"
    "  run          run a program, and its children, on our libm, BLAS and LAPACK\n"
    "  check        rerun a program as if on other machines, and show what changes its output\n"
    "  trace        record a digest of each operation that a program runs\n"
    "  diff         find the first operation at which two traces part\n"
    "  sweep        check that every element has the same bits at every length and on every "
    "target\n"
    "  bench        time each target against scalar and against a libm loop\n"
    "  eval         print a function's results, as numbers and as bits\n"
    "  info         list versions, targets and kernels\n"
    "  fingerprint  print one hash a kernel, to compare two machines\n"
    "\n"
    "FUNCTION is a kernel (exp_f32), a function (exp, exp_fast) or a family (elementwise).\n"
    "With none, a command takes every kernel.\n"
    "\n"
    "Options:\n"
    "  --json       print one JSON object\n"
    "  --version    print the version\n"
    "  -h, --help   print this, or after a command, that command's options\n"
    "\n"
    "Examples:\n"
    "  samebits run -- ./a.out\n"
    "  samebits check -- python3 script.py\n"
    "  samebits sweep\n"
    "  samebits sweep sigmoid --value 0.06770703196525574 --max-length 64\n"
    "  samebits sweep --lib ./libmine.so --symbol my_sigmoid\n"
    "  samebits bench exp_f32\n"
    "  samebits eval sigmoid_f32 0x3d8aa9fc -inf\n"
    "  samebits fingerprint > laptop.txt\n"
    "\n"
    "Exit status: 0 if all bits agree, 1 if not, 2 on misuse.\n";

#define PROGRAM_OPTIONS                                                                            \
    "  --only PARTS        only these, between commas: libm, blas, lapack, numpy, torch\n"         \
    "  --keep-openmp       leave other code's OpenMP its threads, which are else held to one\n"

const char RUN_HELP[] =
    "usage: samebits run [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs an unmodified program, and its children, on our libm, libmvec, BLAS and LAPACK in place\n"
    "of its own. In Python it also turns on samebits.numpy and samebits.torch.\n"
    "\n"
    "Options:\n" PROGRAM_OPTIONS
    "  --report            afterwards, list its math symbols: ours, and those left to others\n"
    "\n"
    "Examples:\n"
    "  samebits run -- ./a.out input.dat\n"
    "  samebits run --report -- make test\n"
    "\n"
    "Exit status: the program's; 2 on misuse, or if it is static or setuid; 126 or 127 if it\n"
    "cannot be run or found.\n";

const char CHECK_HELP[] =
    "usage: samebits check [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs a program some 20 times, without samebits and with it: on other numbers of threads, and\n"
    "with glibc, OpenBLAS, MKL, NumPy, PyTorch and samebits each told that the CPU is older.\n"
    "Compares standard output, and shows which setting changes it and where.\n"
    "\n"
    "Options:\n"
    "  --file PATH         also compare this file, which the program writes; may be repeated\n"
    "  --ignore PATTERN    pass over lines that match, as for grep -E; may be repeated\n"
    "  --timeout SECONDS   the limit on each run; default 600\n" PROGRAM_OPTIONS
    "  --json              print one JSON object\n"
    "\n"
    "Examples:\n"
    "  samebits check -- ./a.out\n"
    "  samebits check --file result.csv --ignore '^Elapsed' -- python3 script.py\n"
    "\n"
    "Exit status: 0 if every run with samebits agrees, 1 if not, 2 on misuse or if the program\n"
    "fails.\n";

const char TRACE_HELP[] =
    "usage: samebits trace -o FILE [OPTION...] -- PROGRAM [ARGUMENT...]\n"
    "\n"
    "Runs an unmodified program, and its children, and records digests of the inputs and outputs\n"
    "of each operation of PyTorch, NumPy, libm and BLAS. `samebits diff` compares two records.\n"
    "\n"
    "Options:\n"
    "  -o, --output FILE   the trace to write\n"
    "  --save OPERATION    also save this one, such as torch:57, with a script that replays it\n"
    "  --samebits          run the program as `samebits run` does, with these "
    "options:\n" PROGRAM_OPTIONS "\n"
    "Examples:\n"
    "  samebits trace -o laptop.trace -- python3 train.py\n"
    "  samebits trace -o cured.trace --samebits -- ./a.out\n"
    "\n"
    "Exit status: as for `samebits run`.\n";

const char DIFF_HELP[] =
    "usage: samebits diff A B [--json]\n"
    "\n"
    "Compares two traces. Names the first operation that had equal inputs and gave other outputs;\n"
    "or else the first that read different data, or the point where the runs took different "
    "paths.\n"
    "\n"
    "Examples:\n"
    "  samebits diff laptop.trace server.trace\n"
    "\n"
    "Exit status: 0 if the runs agree, 1 if not, 2 on misuse or if a trace cannot be used.\n";

#define VALUE_OPTIONS                                                                              \
    "  --value X           a decimal (0.1), hex float (0x1.8p-3) or bit pattern (0x3d8aa9fc)\n"    \
    "  --values FILE       a text file of those, or - for standard input; at most 32 MiB\n"        \
    "                      and 1048576 values\n"                                                   \
    "  --column N          read only this column of the file, counted from 1\n"                    \
    "  --comma RULE        how to read 1,5: as a `decimal` mark or as a `separator`\n"

#define LIBRARY_OPTIONS                                                                            \
    "\n"                                                                                           \
    "Another library's function:\n"                                                                \
    "  --lib FILE          a shared library\n"                                                     \
    "  --symbol NAME       its function, by default void NAME(size_t n, const float *x, float "    \
    "*y);\n"                                                                                       \
    "                      names of libmvec, SLEEF and BLAS need no --type or --signature\n"       \
    "  --type TYPE         f16, bf16, f32 or f64; default: the name's suffix, or f32\n"            \
    "  --output-type TYPE  if it differs from the input's\n"                                       \
    "  --timeout SECONDS   the limit on each call; default 10\n"                                   \
    "  --signature LIST    its parameters in order (default n,x,y), from:\n"                       \
    "                        n, bytes            the length, or the input's bytes\n"               \
    "                        x, x2, y, xy        inputs, output, or one array that is both\n"      \
    "                        incx, incx2, incy   strides\n"                                        \
    "                        null                a null pointer or a zero\n"                       \
    "                      with & before a number that is passed by address, as in &n\n"           \
    "  --signature KIND    scalar, scalar2     float NAME(float), or with two arguments\n"         \
    "                      vector, vector2     the same on a SIMD register\n"                      \
    "                      sum, dot            float NAME(n, x) and float NAME(n, x, x2)\n"        \
    "                      gemv, gemm          NAME(m, n, a, x, y) and NAME(m, n, k, a, b, c)\n"   \
    "                      The last four may have a list, as in dot:x,x2,n. Those of gemv and "    \
    "gemm\n"                                                                                       \
    "                      may also hold BLAS's order, transa, transb, alpha, beta, lda, ldb, "    \
    "ldc.\n"

const char SWEEP_HELP[] =
    "usage: samebits sweep [FUNCTION...] [OPTION...]\n"
    "       samebits sweep --lib FILE --symbol NAME [OPTION...]\n"
    "\n"
    "Runs lengths 1..N on every target, and compares each element with its result alone: across\n"
    "offsets, strides, in place, chunks, hostile neighbours and page edges. Array kernels are\n"
    "checked for order, split, padding, batch and threads.\n"
    "\n"
    "Options:\n"
    "  --max-length N      default 1024, at most 65536\n"
    "  --thorough          every check at every length, however many kernels there are\n"
    "  --seed N            other seeded inputs and layouts\n" VALUE_OPTIONS
    "  --skip CHECK        leave out offset, stride, in-place, chunks, neighbours or page-edge;\n"
    "                      for a product from --lib, also layout, batch, padding, order or "
    "threads\n"
    "  --any-nan           let NaNs differ in sign and payload\n"
    "  --json              print one JSON object\n" LIBRARY_OPTIONS "\n"
    "Examples:\n"
    "  samebits sweep exp sigmoid_f32 --max-length 4096\n"
    "  samebits sweep sigmoid --values activations.csv\n"
    "  samebits sweep --lib ./libmine.so --symbol my_tanh --signature x,y,n --type f64\n"
    "  samebits sweep --lib libmvec.so.1 --symbol _ZGVdN8v_expf\n"
    "  samebits sweep --lib libopenblas.so.0 --symbol cblas_sgemm\n"
    "\n"
    "Exit status: 0 if all bits agree; 1 if not, or on a crash, hang or stray write; 2 on "
    "misuse.\n";

const char BENCH_HELP[] =
    "usage: samebits bench [FUNCTION...] [OPTION...]\n"
    "       samebits bench --lib FILE --symbol NAME [OPTION...]\n"
    "\n"
    "Times each target against scalar and against a libm loop, at lengths from 1 to 16777216, and\n"
    "finds the length from which SIMD wins. A function from --lib is timed beside our kernels "
    "that\n"
    "compute the same.\n"
    "\n"
    "Options:\n"
    "  --length N          time element-wise kernels at this length only; may be repeated\n"
    "  --max-length N      end the usual lengths at N, at most 268435456\n"
    "  --threads N         default 1\n"
    "  --json              print one JSON object\n" LIBRARY_OPTIONS "\n"
    "Examples:\n"
    "  samebits bench exp_f32 exp_fast_f32\n"
    "  samebits bench elementwise --length 4096\n"
    "  samebits bench --lib libsleef.so.3 --symbol Sleef_sinf8_u10avx2\n";

const char EVAL_HELP[] =
    "usage: samebits eval FUNCTION [VALUE...] [OPTION...]\n"
    "\n"
    "Prints an element-wise function's results. One with two inputs takes the values in pairs.\n"
    "\n"
    "Options:\n" VALUE_OPTIONS "  --target NAME       one that `samebits info` lists\n"
    "  --json              print one JSON object\n"
    "\n"
    "Examples:\n"
    "  samebits eval sigmoid_f32 0.06770703196525574 -inf 0x1p-149\n"
    "  samebits eval exp --values inputs.txt\n";

const char INFO_HELP[] = "usage: samebits info [FUNCTION...] [--json]\n"
                         "\n"
                         "Lists the versions, this CPU's targets, and the kernels.\n"
                         "\n"
                         "Examples:\n"
                         "  samebits info\n"
                         "  samebits info sigmoid --json\n";

const char FINGERPRINT_HELP[] =
    "usage: samebits fingerprint [FUNCTION...] [OPTION...]\n"
    "       samebits fingerprint --lib FILE --symbol NAME [OPTION...]\n"
    "\n"
    "Prints a hash of each kernel's results on fixed inputs. The output is the same on every\n"
    "machine; the target that ran goes to standard error.\n"
    "\n"
    "Options:\n"
    "  --compare FILE      compare with a saved output, or with standard input for -\n"
    "  --target NAME       one that `samebits info` lists\n"
    "  --any-nan           with --lib, hash all NaNs alike\n"
    "  --json              print one JSON object\n" LIBRARY_OPTIONS "\n"
    "Examples:\n"
    "  samebits fingerprint > laptop.txt\n"
    "  samebits fingerprint --compare laptop.txt\n"
    "  samebits fingerprint --lib libm.so.6 --symbol exp --signature scalar --type f64\n"
    "\n"
    "Exit status: 0 if the kernels that both sides have agree, 1 if not, 2 on misuse.\n";
