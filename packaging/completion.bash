# Completes hotspur's commands, options, views and keys in bash.
# @WORDS@

# Sets `typed` to the words up to the cursor, which bash has cut at each = and :, and `starts` to
# where each begins in COMP_WORDS.
_hotspur_join_words() {
    local i
    for ((i = 1; i <= COMP_CWORD; i++)); do
        if ((i > 1)) && [[ ${COMP_WORDS[i]} == [=:] || (${COMP_WORDS[i - 1]} == [=:] && ${COMP_WORDS[i]}) ]]; then
            typed[-1]+=${COMP_WORDS[i]}
        else
            typed+=("${COMP_WORDS[i]-}")
            starts+=("$i")
        fi
    done
}

# _hotspur_others START: prints what else of that kind begins so.
_hotspur_others() {
    local path
    case $kind in
    files) compgen -f -- "$1" ;;
    folders) compgen -d -- "$1" ;;
    pids) compgen -W "$(cd /proc && echo [0-9]*)" -- "$1" ;;
    results)
        compgen -d -- "$1"
        compgen -f -- "$1" | while IFS= read -r path; do
            [[ -d $path || ($path != *.hsp && $path != *.data) ]] || echo "$path"
        done
        ;;
    command) if ((target_count == 1)); then compgen -c -- "$1"; else compgen -f -- "$1"; fi ;;
    esac
}

_hotspur() {
    local kind entries settled target_count typed=() starts=() start kept name
    _hotspur_join_words
    _hotspur_choose "${typed[@]}"
    if [[ $kind == command ]] && declare -F _command_offset >/dev/null; then
        _command_offset "${starts[-target_count]}"
        return
    fi

    # bash replaces only what follows the last =.
    start=${typed[-1]#"$settled"} kept=${settled##*=}
    mapfile -t COMPREPLY < <(_hotspur_others "$start")
    COMPREPLY=("${COMPREPLY[@]/#/$kept}")
    for name in "${entries[@]%%:*}"; do
        [[ $name != "$start"* ]] || COMPREPLY+=("$kept$name")
    done
    case $kind in
    list | test) compopt -o nospace ;;
    results) compopt -o filenames -o default ;; # A result may have any name.
    files | folders | command) compopt -o filenames ;;
    esac 2>/dev/null
    return 0
}

complete -F _hotspur hotspur
