#!/usr/bin/env bash
# Runs clang-tidy on one file, and prints only findings. Usage: tidy.sh COMPILER_FLAG... FILE
set -euo pipefail
file=${*: -1}
standard=gnu17
if [[ $file == *.cpp ]]; then
    standard=gnu++17
fi
# The analyser follows a third of its usual paths, which keeps the whole tree to a few minutes.
budget=(-Xclang -analyzer-config -Xclang max-nodes=75000)
flags=("-std=$standard" "${budget[@]}" "${@:1:$#-1}")
compiler=gcc
if [[ $file == *_windows.c || $file == */windows/* ]]; then
    compiler=x86_64-w64-mingw32-gcc
    flags+=(--target=x86_64-w64-mingw32 -D_WIN32_WINNT=0x0A00 -DWIN32_LEAN_AND_MEAN)
fi

# A file that passed is not checked again until it, a header, the rules or the tool changes.
mapfile -t inputs < <($compiler -MM "${@:1:$#-1}" "$file" 2>/dev/null | tr -s '\134 ' '\n' | grep -v -e ':$' -e '^$')
mapfile -t rules < <(git ls-files '*.clang-tidy')
passed=${XDG_CACHE_HOME:-$HOME/.cache}/hotspur/tidy/$({
    echo "$file" "${flags[@]}" "$(stat -Lc %s.%Y "$(command -v clang-tidy)")"
    cat "${rules[@]}" "$file" "${inputs[@]}"
} | sha256sum | cut -c 1-40)
if ((${#inputs[@]})) && [[ -e $passed ]]; then
    exit 0
fi

if ! findings=$(clang-tidy --quiet "$file" -- "${flags[@]}" 2>&1); then
    if [[ $findings == *"'ittnotify.h' file not found"* ]]; then
        echo "$file is not checked: it needs conda-forge's ittapi-static" >&2
        exit 0
    fi
    grep -A 2 -E ': (error|warning): |^Error' <<<"$findings" >&2 || echo "$findings" >&2
    exit 1
fi
{ mkdir -p "${passed%/*}" && touch "$passed"; } 2>/dev/null || true
