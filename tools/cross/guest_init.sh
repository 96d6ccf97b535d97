#!/busybox sh
# shellcheck shell=sh
# The first and only process of the Bochs guest. tools/dev/bochs.sh reads what it prints.

run() {
    echo "@begin $*"
    # Through a pipe, since a program that sees a terminal draws a progress bar.
    {
        "$@" </dev/null 2>&1
        printf '\n@status %d\n' $?
    } | /busybox cat
}

/busybox mount -t proc proc /proc # the loader needs it to follow a program's relative run path
/busybox mount -t devtmpfs dev /dev
# shellcheck source=/dev/null
. /commands
echo @finished
/busybox stty -echo # waits until the serial port has sent everything
/busybox poweroff -f
