# shellcheck shell=bash
# The cross-build for Windows. Needs scripts/setup.sh.
: "${root:?}"

windows_source_packages=(civetweb libdeflate libiberty libmd libzstd sqlite3 zydis)

# fetch_source_packages FOLDER: unpacks each in FOLDER/NAME, from the archive that apt already uses.
# apt gets its own lists there, so this needs no root and changes nothing in the system.
fetch_source_packages() {
    local folder=$1 release name
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$folder/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder" -o Acquire::Retries=3
        -o "APT::Sandbox::User=$(id -un)")
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    mkdir -p "$folder/lists/partial" || return
    # shellcheck disable=SC2016 # apt fills these in.
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Identifier: Packages' "Release: $release" | sort -u >"$folder/sources.list"
    # Another archive of that name may have no sources, which matters only if a package is missing.
    "${apt[@]}" update || true
    (cd "$folder" && "${apt[@]}" source --download-only "${windows_source_packages[@]}") || return
    for name in "${windows_source_packages[@]}"; do
        dpkg-source -q --no-check --extract "$folder/$name"_*.dsc "$folder/$name" || return
    done
}

compile_windows_libraries() {
    local folder=$1 prefix=$2
    fetch_source_packages "$folder" &&
        make -s -C "$folder/sqlite3" -f Makefile.linux-gcc TOP=. sqlite3.c &&
        cmake -S "$root/cmake/windows" -B "$folder/build" -G Ninja -DSOURCES="$folder" \
            -DCMAKE_INSTALL_PREFIX="$prefix" --toolchain "$root/cmake/windows/toolchain.cmake" &&
        cmake --build "$folder/build" --parallel "$(nproc)" --target install
}

# install_windows_libraries: builds them in build-tools/windows, unless this recipe already has.
install_windows_libraries() {
    local prefix=$root/build-tools/windows recipe log
    recipe=$(sha256sum <"$root/cmake/windows/CMakeLists.txt")
    [[ -e $prefix/recipe && $(<"$prefix/recipe") == "$recipe" ]] && return
    echo "Building for Windows, from Debian's sources: ${windows_source_packages[*]}" >&2
    rm -rf "$prefix"
    if ! log=$(compile_windows_libraries "$prefix/work" "$prefix" 2>&1 </dev/null); then
        echo "$log" >&2
        echo "Could not build them. Check that apt's archive also serves source packages." >&2
        return 1
    fi
    rm -rf "$prefix/work"
    echo "$recipe" >"$prefix/recipe"
}

# build_windows: brings build-windows/hotspur.exe and the agent beside it up to date.
build_windows() {
    install_packages build windows
    install_windows_libraries
    build build-windows "-DCMAKE_TOOLCHAIN_FILE=$root/cmake/windows/toolchain.cmake"
}
