# shellcheck shell=bash
# Shared by ./run, ./test, .ci/run and the benchmarks: installs packages, and builds.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages GROUP...: installs what scripts/packages.txt lists for those groups.
install_packages() {
    local group names name wanted=() missing=() installed as_root=()
    while read -r group names; do
        if [[ " $* " == *" $group "* ]]; then
            read -ra names <<<"$names"
            for name in "${names[@]}"; do
                if [[ $name != *:* ]] || ! command -v "${name#*:}" >/dev/null; then
                    wanted+=("${name%:*}")
                fi
            done
        fi
    done <"$root/scripts/packages.txt"
    if ! command -v dpkg-query >/dev/null; then
        [[ -e $root/build/hotspur ]] ||
            echo "Without apt, install the like of these yourself: ${wanted[*]}" >&2
        return
    fi
    installed=$(dpkg-query -W -f '${db:Status-Status}=${Package} ' "${wanted[@]}" 2>/dev/null) || true
    for name in "${wanted[@]}"; do
        [[ " $installed" == *" installed=$name "* ]] || missing+=("$name")
    done
    ((${#missing[@]})) || return 0

    echo "Installing: ${missing[*]}" >&2
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    if ! { "${as_root[@]}" apt-get update -qq && "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"; } >&2 </dev/null; then
        echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
        return 1
    fi
}

# install_ui_tools: installs what checks, tests and measures the viewer's page, in ui/node_modules.
install_ui_tools() {
    local installed=$root/ui/node_modules/.installed
    [[ $installed -nt $root/ui/package-lock.json ]] && return
    echo "Installing the npm packages in ui/package.json" >&2
    npm ci --prefix "$root/ui" --ignore-scripts --prefer-offline --no-audit --no-fund >&2 </dev/null
    touch "$installed"
}

# install_itt: fetches Intel's ITT stub, which Debian lacks, for the tests and benchmarks that use it.
install_itt() {
    local prefix=$root/build-tools/ittapi
    [[ ! -e $prefix/lib/libittnotify.a ]] || return 0
    if ! command -v micromamba >/dev/null; then
        echo "Intel's ITT stub needs micromamba on the PATH, so the tests that link it are skipped." >&2
        return
    fi
    echo "Installing ittapi-static from conda-forge in $prefix" >&2
    rm -rf "$prefix"
    timeout 300 micromamba create --yes --quiet --no-deps --override-channels --channel conda-forge \
        --prefix "$prefix" ittapi-static >&2 </dev/null ||
        echo "Could not install it, so what needs it is skipped." >&2
}

# build FOLDER [CMAKE_OPTION...]: brings that build up to date. Shows its output only on failure.
build() {
    local folder=$root/$1 generator=() log
    shift
    if [[ ! -e $folder/CMakeCache.txt ]]; then
        echo "Building hotspur in $folder" >&2
        generator=(-G Ninja)
    fi
    if ! log=$({
        if (($#)) || [[ ! -e $folder/build.ninja && ! -e $folder/Makefile ]]; then
            cmake -S "$root" -B "$folder" "${generator[@]}" "$@" || exit
        fi
        cmake --build "$folder" --parallel "$(nproc)"
    } 2>&1 </dev/null); then
        echo "$log" >&2
        return 1
    fi
}
