# shellcheck shell=bash
# AVX-512 on any x86-64 machine. qemu does not emulate it, but Bochs does, as a whole computer: so
# this boots a small Linux with our programs, no disk and no network, and reads its serial port.

readonly GUEST=$WORK/bochs
readonly GUEST_MINUTES=60

unpack_guest_system() {
    local image kernel
    [[ ! -d $GUEST/system ]] || return 0
    private_apt amd64 apt-get update -qq
    for image in linux-image-cloud-amd64 linux-image-virtual; do # Debian's, then Ubuntu's
        kernel=$(private_apt amd64 apt-cache depends "$image" 2>/dev/null |
            grep -oE 'linux-image-[0-9]\S+') && break
    done
    unpack_packages amd64 "$GUEST/system" "$kernel" busybox-static isolinux syslinux-common
}

# make_guest_image: from the commands on standard input, one a line.
make_guest_image() {
    local root=$GUEST/root disc=$GUEST/disc command program
    rm -rf "$root" "$disc"
    mkdir -p "$root"/{dev,proc,tmp} "$disc"
    cp "$(find "$GUEST/system" -type f -path '*bin/busybox')" "$root/busybox"
    install -m 755 tools/cross/guest_init.sh "$root/init"
    while read -r command; do
        echo "run $command" >>"$root/commands"
        program=$(xargs printf '%s\n' <<<"$command" | sed -n 1p)
        ldd "$program" | grep -oE '/\S+' | xargs cp --parents -L -t "$root" "$program"
    done

    (cd "$root" && find . | ./busybox cpio -o -H newc -R 0:0 2>/dev/null) >"$disc/initrd"
    cp "$GUEST"/system/boot/vmlinuz-* "$disc/linux"
    cp "$GUEST/system/usr/lib/ISOLINUX/isolinux.bin" tools/cross/isolinux.cfg \
        "$GUEST/system/usr/lib/syslinux/modules/bios/ldlinux.c32" "$disc"
    xorriso -as mkisofs -quiet -o "$GUEST/guest.iso" -b isolinux.bin -no-emul-boot \
        -boot-load-size 4 -boot-info-table "$disc" 2>"$GUEST/xorriso.log"
}

# Debian's Bochs starts in its debugger, and exits with an error even after a clean power-off.
boot_guest() {
    say "booting a guest in Bochs; its console is $GUEST/serial.log"
    rm -f "$GUEST/serial.log"
    printf 'continue\nquit\n' >"$GUEST/debugger"
    (cd "$GUEST" && TERM=vt100 timeout -s KILL "${GUEST_MINUTES}m" \
        bochs -q -f "$ROOT/tools/cross/bochsrc" -rc debugger </dev/null >screen.log 2>&1) || true
    grep -q '^@finished' "$GUEST/serial.log" || die "the guest did not finish; see $GUEST/*.log"
}

# in_guest COMMAND...: repeats the output and exit status that the command had in the guest.
in_guest() {
    tr -d '\r' <"$GUEST/serial.log" | awk -v command="$*" '
        $0 == "@begin " command { inside = 1; next }
        inside && $1 == "@status" { passed = $2 == 0; exit }
        inside
        END { exit !passed }'
}

# The release build, but for three faults of Bochs 2.7. It takes a gather whose index is in register
# 16 to 31 for an illegal instruction, so gcc stays out of those. The header describes the rest.
configure_for_bochs() {
    local corrections="-include '$ROOT/tools/cross/bochs_faults.h'"
    CC=gcc CXX=g++ configure avx512 -Dtargets=avx512 "-Dc_args=$corrections" \
        "-Dcpp_args=$(echo -ffixed-xmm{16..31}) $corrections"
}

verify_avx512() {
    local fingerprint=$WORK/avx512/$COMMAND commands
    [[ $(uname -m) == x86_64 ]] || die "this step needs an x86-64 host"
    has_command apt-get || die "this step takes its guest from Debian's or Ubuntu's packages"
    need_library bochs bochs-term bochsbios vgabios xorriso
    configure_for_bochs
    build_suite avx512 emulated "$COMMAND"
    unpack_guest_system

    commands=$(ask_meson commands avx512 emulated | cut -f 2)
    printf '%s\n' "${fingerprint@Q} fingerprint" ${commands:+"$commands"} | make_guest_image
    boot_guest
    emulate avx512 avx512 in_guest
}
