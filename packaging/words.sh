# shellcheck shell=bash disable=SC2034
# What bash and zsh share. Both functions set their caller's variables:
#   entries  NAME:HELP for each word that may stand here
#   kind     word: only those; list: those, between commas; test: those, before an operator;
#            results, files, folders, pids or command: such a thing may stand here too

# _hotspur_look_up COMMAND options|first|later|OPTION. Fails for an option that takes no value.
_hotspur_look_up() {
    kind=word entries=()
    case $1 in
    # @TABLES@
    *) return 1 ;;
    esac
}

# _hotspur_choose WORD...: for the last word. It also sets `settled` to the start of that word which
# is not being completed, and for a command, `target_count` to the number of its words.
_hotspur_choose() {
    local name=$1 place=first first='' option='' options_ended=''
    settled=''
    if [[ $name == -* ]]; then
        name=vtune
    elif (($# == 1)); then
        name=help
    else
        shift
    fi
    while (($# > 1)); do
        if [[ -n $option ]]; then
            option=''
        elif [[ -z $options_ended && $1 == -- ]]; then
            options_ended=yes
        elif [[ -z $options_ended && $1 == -?* ]]; then
            _hotspur_look_up "$name" "$1" && option=$1
        else
            _hotspur_look_up "$name" "$place"
            [[ $kind == command ]] && target_count=$# && return
            place=later first=${first:-$1}
        fi
        shift
    done

    target_count=1
    if [[ -n $option ]]; then
        _hotspur_look_up "$name" "$option"
    elif [[ -z $options_ended && $1 == -*=* ]]; then
        settled=${1%%=*}=
        _hotspur_look_up "$name" "${1%%=*}"
    elif [[ -z $options_ended && $1 == -* ]]; then
        _hotspur_look_up "$name" options
    else
        _hotspur_look_up "$name" "$place"
    fi
    if [[ $kind == column ]]; then
        _hotspur_look_up columns "$first" || _hotspur_look_up columns hotspots
    elif [[ ($kind == list || $kind == pids) && $1 == *,* ]]; then
        settled=${1%,*},
    fi
    return 0
}
