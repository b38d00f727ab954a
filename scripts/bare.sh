#!/usr/bin/env bash
# Proves in a bare Debian 12 that hotspur installs and works. It needs root.
# Usage: scripts/bare.sh [--reuse] FOLDER package
#        scripts/bare.sh [--reuse] FOLDER clone [PYTEST_ARGS]
#   package  Checks this checkout's .deb with lintian, and installs it with apt.
#   clone    Clones this checkout's last commit as an ordinary user with sudo, runs ./run and ./test,
#            installs it, and deletes the clone.
# Each then records an ITT program and serves the viewer, as that user. The systems stay in FOLDER.
# --reuse keeps the packages that the last run installed, which is quicker and proves less.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$(readlink -f "$0")")/setup.sh"

release=bookworm
user=newcomer
certificates=/etc/ssl/certs/ca-certificates.crt

fail() {
    echo "$*" >&2
    exit 1
}

# debian_archives: prints "URL RELEASE" for each of Debian's own archives that this machine uses.
debian_archives() {
    # shellcheck disable=SC2016 # apt fills these in.
    apt-get indextargets --format '$(REPO_URI) $(CODENAME)' 'Origin: Debian' 'Component: main' | sort -u
}

make_base() {
    local base=$1 mirror proxy=
    mirror=$(debian_archives | awk '$2 !~ /-/ { print $1; exit }')
    [[ $mirror ]] || fail "apt knows no Debian mirror here; run apt-get update on a Debian machine"
    eval "$(apt-config shell proxy Acquire::http::Proxy)"
    rm -rf "$base" "$base.partial"
    http_proxy=${proxy:-${http_proxy-}} unshare --mount \
        debootstrap --variant=minbase "$release" "$base.partial" "$mirror"
    mv "$base.partial" "$base"
}

# inside USER COMMAND...: runs it in $system. Its mounts are its own, and end with it. A chroot would
# forbid the user namespaces that some tests make.
inside() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    unshare --mount --propagation private bash -ec '
        mount --bind "$0" "$0"
        cd "$0"
        mount -t proc proc proc
        mount --rbind /sys sys
        mount --rbind /dev dev
        pivot_root . mnt
        umount --lazy /mnt
        exec env -i TERM=dumb /usr/sbin/runuser --login "$1" --command "$2"' \
        "$system" "$1" "$(printf '%q ' "${@:2}")" </dev/null
}

# Lets the system reach the registries in the way that this machine does.
copy_network_settings() {
    local setting value
    cp --dereference --remove-destination /etc/resolv.conf /etc/hosts "$system/etc"
    debian_archives | sed -E "s/^(\S+) [^-]+(.*)/deb \1 $release\2 main/" >"$system/etc/apt/sources.list"
    install -D -m 644 "$certificates" "$system/etc/host-certificates.crt"
    {
        apt-config dump | grep -iE '^Acquire::https?::Proxy' || true
        echo 'Acquire::https::CAInfo "/etc/host-certificates.crt";'
    } >"$system/etc/apt/apt.conf.d/90host"
    {
        echo cafile=/etc/host-certificates.crt
        for setting in registry proxy https-proxy; do
            value=$(npm config get "$setting" 2>/dev/null) || continue
            [[ $value == null ]] || echo "$setting=$value"
        done
    } >"$system/home/$user/.npmrc"
}

make_system() {
    rm -rf "$system"
    cp -a "$folder/base" "$system"
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$system/usr/sbin/policy-rc.d" # No daemons.
    echo force-unsafe-io >"$system/etc/dpkg/dpkg.cfg.d/quick"
    inside root useradd --create-home --shell /bin/bash "$user"
    copy_network_settings
    inside root apt-get update -qq
}

apt_install() {
    inside root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

install_from_package() {
    build build
    rm -rf "$system/opt/package"
    (cd "$root/build" && cpack -G DEB -B "$system/opt/package")
    mv "$system"/opt/package/*.deb "$system/opt/package/hotspur.deb"
    lintian --allow-root --fail-on error,warning "$system/opt/package/hotspur.deb"
    apt_install --reinstall /opt/package/hotspur.deb
}

install_from_clone() {
    apt_install git sudo
    echo "$user ALL=(ALL) NOPASSWD: ALL" >"$system/etc/sudoers.d/$user"
    rm -rf "$system/opt/hotspur.git" "$system/home/$user/hotspur"
    git clone --quiet --bare --no-local "$root" "$system/opt/hotspur.git"
    inside root chown -R "$user" /opt/hotspur.git
    inside "$user" git clone --quiet file:///opt/hotspur.git
    inside "$user" env -C hotspur ./run
    inside "$user" env -C hotspur ./test "$@"
    inside "$user" sudo cmake --install hotspur/build
    inside root rm -rf /opt/hotspur.git "/home/$user/hotspur"
}

# Runs inside, where bash is the only HTTP client.
use_hotspur() {
    set -euo pipefail
    local url port
    fetch() {
        exec 3<>"/dev/tcp/127.0.0.1/$port"
        printf 'GET %s HTTP/1.0\r\nHost: 127.0.0.1:%s\r\n\r\n' "$1" "$port" >&3
        cat <&3
    }
    cd "$(mktemp -d)"
    hotspur record -- /opt/itt_calls nested
    hotspur report hotspots --filter task=Physics | grep physics_work
    exec 4< <(exec hotspur view --no-open)
    trap 'kill $!' EXIT
    read -r url <&4
    port=${url##*:} port=${port%%/*}
    [[ $(fetch "/?${url#*\?}") == *app.js* ]]
    [[ $(fetch /app.js) == *'Includes Preact'* ]]
    [[ $(fetch "/api/report?view=tasks&${url#*\?}") == *'"Physics"'* ]]
}

check_install() {
    local itt=$root/build-tools/ittapi
    gcc -O2 -g "$root/tests/workloads/annotations/itt_calls.c" -I"$itt/include" \
        "$itt/lib/libittnotify.a" -pthread -o "$system/opt/itt_calls"
    inside "$user" bash -c "$(declare -f use_hotspur); use_hotspur" ||
        fail "The installed hotspur does not work. Its system is in $system"
}

main() {
    local reuses=false way
    if [[ ${1-} == --reuse ]]; then
        reuses=true
        shift
    fi
    way=${2-}
    [[ $way == package || $way == clone ]] || fail "$(sed -n '2,/^set/s/^# //p' "$0")"
    ((EUID == 0)) || fail "debootstrap and mounts need root; run this with sudo"
    folder=$(realpath -m "$1")
    system=$folder/$way
    shift 2
    if [[ ! -e $folder/.hotspur-bare && $(ls -A "$folder" 2>/dev/null) ]]; then
        fail "$folder holds other files, which could be deleted; name a new or empty folder"
    fi

    install_packages build bare
    install_itt
    [[ -e $root/build-tools/ittapi/lib/libittnotify.a ]] ||
        fail "The ITT program needs Intel's stub from conda-forge; put micromamba on the PATH"
    mkdir -p "$folder"
    touch "$folder/.hotspur-bare"
    [[ -d $folder/base ]] || make_base "$folder/base"
    if $reuses && [[ -d $system ]]; then
        copy_network_settings
    else
        make_system
    fi
    "install_from_$way" "$@"
    check_install
    echo "ok: installed from the $way, hotspur records an ITT program and serves the viewer"
}

main "$@"
