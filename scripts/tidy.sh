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
if ! findings=$(clang-tidy --quiet "$file" -- "-std=$standard" "${budget[@]}" "${@:1:$#-1}" 2>&1); then
    if [[ $findings == *"'ittnotify.h' file not found"* ]]; then
        echo "$file is not checked: it needs conda-forge's ittapi-static" >&2
        exit 0
    fi
    grep -A 2 -E ': (error|warning): |^Error' <<<"$findings" >&2 || echo "$findings" >&2
    exit 1
fi
