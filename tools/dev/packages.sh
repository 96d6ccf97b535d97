# shellcheck shell=bash
# Finding and installing what each command needs. Packages go by their Debian names.

readonly MPI_PACKAGES=(libopenmpi-dev openmpi-bin libmpich-dev mpich)

has_command() {
    command -v "$1" >/dev/null
}

has_module() {
    has_command pkg-config && pkg-config --exists "$1"
}

has_header() {
    has_command cc && cc -E -include "$1" -x c /dev/null >/dev/null 2>&1
}

has_python_headers() {
    has_header "$("$1" -c 'import sysconfig as s; print(s.get_path("include"))' 2>/dev/null)/patchlevel.h"
}

# Looks for the thing itself, so that a copy from pip, conda or source counts too.
is_present() {
    case $1 in
    gcc) has_command "${CC:-cc}" ;;
    g++) has_command "${CXX:-c++}" ;;
    libc6-dev) has_header stdio.h ;;
    binutils) has_command readelf ;;
    ninja-build) has_command ninja ;;
    libeigen3-dev) has_module eigen3 ;;
    libhwy-dev) has_module libhwy ;;
    libsleef-dev) has_module sleef ;;
    libxxhash-dev) has_module libxxhash ;;
    libcriterion-dev) has_module criterion ;;
    libmpfr-dev) has_module mpfr ;;
    liblapack-dev) [[ $(cc -print-file-name=liblapack_pic.a 2>/dev/null) == /* ]] ;;
    libblas-test) compgen -G '/usr/lib/*/blas/xblat1d' >/dev/null ;;
    liblapack-test) compgen -G '/usr/lib/*/lapack/xlintstd' >/dev/null ;;
    libopenmpi-dev) has_module ompi-c ;;
    openmpi-bin) has_command mpirun.openmpi ;;
    libmpich-dev) has_module mpich ;;
    mpich) has_command mpirun.mpich ;;
    libopenblas-dev) has_module openblas ;;
    libxnnpack-dev) has_header xnnpack.h ;;
    libpthreadpool-dev) has_header pthreadpool.h ;;
    librandom123-dev) has_header Random123/philox.h ;;
    libclang-rt-dev) compgen -G "$(clang -print-runtime-dir 2>/dev/null)/libclang_rt.asan*" >/dev/null ;;
    python3-venv) python3 -c 'import ensurepip' 2>/dev/null ;;
    python3-dev) has_python_headers python3 ;;
    python3-pip) python3 -c 'import pip' 2>/dev/null ;;
    python3-mpmath) /usr/bin/python3 -c 'import mpmath' 2>/dev/null ;;
    llvm-19) has_command llvm-mca-19 && has_command llvm-objdump-19 ;;
    qemu-user) has_command qemu-aarch64 ;;
    g++-aarch64-linux-gnu) has_command aarch64-linux-gnu-g++ ;;
    debootstrap) has_command debootstrap || [[ -x /usr/sbin/debootstrap ]] ;;
    debian-archive-keyring | bochs-term | bochsbios | vgabios) dpkg -s "$1" >/dev/null 2>&1 ;;
    *) has_command "$1" ;;
    esac
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif has_command sudo; then
        sudo "$@"
    else
        die "run this as root, then try again: $*"
    fi
}

need() {
    local package missing=()
    for package in "$@"; do
        is_present "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    has_command apt-get ||
        die "please install your system's equivalent of these Debian packages: ${missing[*]}"
    say "installing ${missing[*]}"
    as_root apt-get update -qq || say "could not refresh every package list; trying the ones at hand"
    # An earlier run may have been interrupted, or a package's files removed by hand.
    as_root env DEBIAN_FRONTEND=noninteractive dpkg --configure --pending >/dev/null || true
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --reinstall --no-install-recommends "${missing[@]}" >/dev/null
}

# Each takes more packages, so that one run of apt installs them all.
need_library() {
    # The library builds without LAPACK, which only Debian and its kin have as an archive.
    ! has_command apt-get || set -- liblapack-dev "$@"
    need gcc g++ libc6-dev meson ninja-build pkg-config python3 libhwy-dev libsleef-dev \
        libxxhash-dev "$@"
}

need_tests() {
    need_library libcriterion-dev libmpfr-dev librandom123-dev gfortran libeigen3-dev binutils \
        libblas-test "${MPI_PACKAGES[@]}" "$@"
}

conda_client() {
    command -v micromamba || command -v mamba || command -v conda
}

# was_made_with NAME PACKAGE...: an environment gets this record last, so a half-made one has none.
was_made_with() {
    [[ $(cat "$WORK/$1/.packages" 2>/dev/null) == "${*:2}" ]]
}

# conda_environment NAME PACKAGE...: creates $WORK/NAME anew, from conda-forge.
conda_environment() {
    local prefix=$WORK/$1 client
    client=$(conda_client) || die "install micromamba or conda, to get ${*:2} from conda-forge"
    say "installing ${*:2} from conda-forge into $prefix"
    rm -rf "$prefix"
    "$client" create -q -y -p "$prefix" --override-channels -c conda-forge "${@:2}" >&2
    echo "${*:2}" >"$prefix/.packages"
}

# python_works PREFIX MODULE...: the environment's Python starts, and finds the modules. A venv loses
# them when the system's Python is upgraded or removed.
python_works() {
    "$1/bin/python" -c 'import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' \
        "${@:2}" 2>/dev/null
}

# pip_environment NAME REQUIREMENT...: creates the venv $WORK/NAME anew, from PyPI.
pip_environment() {
    local prefix=$WORK/$1
    need python3 python3-venv
    say "installing ${*:2} from PyPI into $prefix"
    rm -rf "$prefix"
    python3 -m venv "$prefix"
    "$prefix/bin/python" -m pip install -q --disable-pip-version-check "${@:2}" >&2
    echo "${*:2}" >"$prefix/.packages"
}

# private_apt ARCHITECTURE ARGUMENT...: apt-get or apt-cache with package lists of its own. Adding
# the architecture to the system instead would upgrade the host's libraries.
private_apt() {
    local state=$WORK/apt-$1
    mkdir -p "$state/lists/partial" "$state/cache"
    "$2" -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "Dir::State::Lists=$state/lists" \
        -o Dir::State::status=/dev/null -o "Dir::Cache=$state/cache" \
        -o "APT::Sandbox::User=$(id -un)" "${@:3}"
}

# unpack_packages ARCHITECTURE DIRECTORY PACKAGE...: their files, without installing them.
unpack_packages() {
    local architecture=$1 directory=$2 archive
    say "unpacking ${*:3} ($architecture) into $directory"
    rm -rf "$directory.partial"
    mkdir -p "$directory.partial"
    (cd "$directory.partial" && private_apt "$architecture" apt-get download -qq "${@:3}") ||
        die "apt's sources do not offer these packages for $architecture: ${*:3}"
    for archive in "$directory.partial"/*.deb; do
        dpkg -x "$archive" "$directory.partial"
        rm "$archive"
    done
    mv "$directory.partial" "$directory"
}
