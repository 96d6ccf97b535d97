# shellcheck shell=bash
# ./dev verify readme: a new user follows the README from top to bottom, on a bare Debian 12.

readonly BARE=$WORK/readme

bare_debian() {
    as_root tests/docs/bare_debian.sh "$BARE" "$@"
}

# write_in_bare FILE: from standard input.
write_in_bare() {
    bare_debian run sudo install -D -m 644 /dev/stdin "$1"
}

# Empty if the host is not a Debian.
debian_mirror() {
    # shellcheck disable=SC2016 # apt expands it
    apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p
}

# How the host reaches apt's and pip's packages, and nothing about which it has.
copy_download_settings() {
    local settings certificates
    {
        apt-config dump | sed -nE '/^Acquire::(https?::|Check-|Retries)/Ip'
        echo 'APT::Get::Assume-Yes "true";'
    } | write_in_bare /etc/apt/apt.conf.d/90host

    settings=$(python3 -m pip config list | sed -nE "s/^(global|install|:env:)\.(.*)='(.*)'$/\2 = \3/p")
    certificates=$(sed -n 's/^cert = //p' <<<"$settings" | sed -n 1p)
    write_in_bare /etc/pip.pem <"${certificates:-/etc/ssl/certs/ca-certificates.crt}"
    {
        printf '[global]\ncert = /etc/pip.pem\n'
        awk '$1 ~ /^((extra-)?index-url|trusted-host|proxy|retries|(default-)?timeout)$/ &&
             !seen[$1]++' <<<"$settings"
    } | write_in_bare /etc/pip.conf
}

# A clone, with the changes that are not yet committed.
copy_checkout() {
    local clone=$BARE/clone
    rm -rf "$clone"
    git clone -q --no-checkout --no-local . "$clone"
    git -C "$clone" reset -q
    git ls-files -z --cached --others --exclude-standard |
        tar -c --null --ignore-failed-read -T - | tar -x -C "$clone"
    tar -c -C "$BARE" --transform 's/^clone/samebits/S' clone | bare_debian run tar -x
    rm -rf "$clone"
}

# With CI=true, a test that is skipped fails.
follow_readme() {
    python3 -B tests/docs/page_as_session.py README.md | write_in_bare /etc/readme.sh
    isolate bare_debian run env -C samebits CI=true bash /etc/readme.sh </dev/null
    ((STATUS == 0)) ||
        die "to look around: sudo tests/docs/bare_debian.sh $BARE run bash"
    bare_debian remove
}

make_bare_debian() {
    has_command apt-get || die "this step takes its system from Debian's packages"
    need debootstrap debian-archive-keyring git python3 python3-pip
    say "making a bare Debian 12 in $BARE/root; downloads stay in $BARE/downloads"
    mkdir -p "$BARE"
    bare_debian create "$(debian_mirror)" "$((UID == 0 ? 1000 : UID))"
    copy_download_settings
}

verify_readme() {
    make_bare_debian
    copy_checkout
    check "the README, on a bare Debian 12" follow_readme
}
