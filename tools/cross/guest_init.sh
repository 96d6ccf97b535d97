#!/busybox sh
# shellcheck shell=sh
# The first and only process of the Bochs guest. tools/dev/bochs.sh reads what it prints.

run() {
    echo "@begin $*"
    "$@" </dev/null
    printf '\n@status %d\n' $?
}

/busybox mount -t proc proc /proc # the loader needs it to follow a program's relative run path
/busybox mount -t devtmpfs dev /dev
# shellcheck source=/dev/null
. /commands
echo @finished
/busybox stty -echo # waits until the serial port has sent everything
/busybox poweroff -f
