#compdef hotspur
# Completes hotspur's commands, options, views and keys in zsh.
# @WORDS@

_hotspur() {
    local kind settled target_count failed=1
    local -a entries suffix
    _hotspur_choose "${(@)words[2,CURRENT-1]}" "$PREFIX"
    compset -p $#settled

    case $kind in
    list) suffix=(-qS ,) ;;
    test) suffix=(-S '') ;;
    esac
    entries=(${entries%:})
    (($#entries)) && _describe -t words hotspur entries "${(@)suffix}" && failed=0
    case $kind in
    results) _files -g '*.(hsp|data)' ;;
    files) _files ;;
    folders) _files -/ ;;
    pids) _pids ;;
    command) compset -n $((CURRENT - target_count + 1)) && _normal ;;
    *) false ;;
    esac && failed=0
    return failed
}

_hotspur "$@"
