#!/usr/bin/env bash
# A new Debian 12 with nothing but sudo, in DIRECTORY/root. Run this as root.
#
#     bare_debian.sh DIRECTORY create MIRROR UID    an empty MIRROR means debootstrap's own
#     bare_debian.sh DIRECTORY run COMMAND...       as that user, in /home/user
#     bare_debian.sh DIRECTORY remove               all but DIRECTORY/downloads
#
# Each action has its own mount and process namespaces. However it ends, the kernel then ends its
# processes and drops its mounts, and the host never sees them.
set -euo pipefail

if (($$ != 1)); then
    exec unshare --mount --propagation private --pid --fork --kill-child --mount-proc "$0" "$@"
fi

SYSTEM=$(realpath -m "$1")/root
DOWNLOADS=$(realpath -m "$1")/downloads

remove() {
    rm -rf --one-file-system "$SYSTEM"
}

create() {
    remove
    mkdir -p "$DOWNLOADS"/{apt,pip}
    chown "$2" "$DOWNLOADS/pip"
    debootstrap --variant=minbase --include=sudo --cache-dir="$DOWNLOADS/apt" bookworm "$SYSTEM" \
        ${1:+"$1"} | sed '/^I: /d'
    cp /etc/hosts "$SYSTEM/etc/hosts"
    chroot "$SYSTEM" useradd --create-home --shell /bin/bash --uid "$2" user
    printf '%s\n' 'user ALL=(ALL) NOPASSWD: ALL' 'Defaults !fqdn' \
        'Defaults env_keep += "http_proxy https_proxy no_proxy"' >"$SYSTEM/etc/sudoers.d/user"
    chroot "$SYSTEM" install -d -o user /home/user/.cache /home/user/.cache/pip
}

run() {
    local name proxies=()
    for name in http_proxy https_proxy no_proxy; do
        [[ -z ${!name:-} ]] || proxies+=("$name=${!name}")
    done
    mount -t proc proc "$SYSTEM/proc"
    mount --rbind /sys "$SYSTEM/sys"
    mount -t tmpfs tmpfs "$SYSTEM/dev/shm"
    mount -t devpts -o newinstance,ptmxmode=666 devpts "$SYSTEM/dev/pts"
    mount --bind "$DOWNLOADS/apt" "$SYSTEM/var/cache/apt/archives"
    mount --bind "$DOWNLOADS/pip" "$SYSTEM/home/user/.cache/pip"
    chroot --userspec=user:user "$SYSTEM" env -i -C /home/user HOME=/home/user USER=user \
        LANG=C.UTF-8 PATH=/usr/local/bin:/usr/bin:/bin "${proxies[@]}" "$@"
}

case $2 in
create | run | remove) "${@:2}" ;;
*)
    echo "unknown action: $2" >&2
    exit 2
    ;;
esac
