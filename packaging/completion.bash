# shellcheck shell=bash
# Completion for oscar(1). Commands, flags, options and their values come from its --help texts.

# Offers those of the words on stdin that start with what has been typed.
_oscar_offer() {
  local word
  while read -r word; do
    [[ $word != "$cur"* ]] || COMPREPLY+=("$word")
  done
}

# Usage: _oscar_option_value NAME
_oscar_option_value() {
  local values
  values=$(grep -F -- "  $1=" <<<"$help" | sed -n 's/^  [a-z_]*=\([^ ]*\).*/\1/p')
  case $values in
    FILE) _filedir ;;
    *'|'*) _oscar_offer <<<"${values//|/$'\n'}" ;;
  esac
}

# Prints the name of the flag's value, such as FILE, if it takes one.
_oscar_value_of() {
  awk -v flag="$1" '/^ +-/ {
    sub(/^ +/, ""); sub(/  .*/, ""); count = split($0, words, /,? /)
    if ((words[1] == flag || words[2] == flag) && words[count] !~ /^-/) print words[count]
  }' <<<"$help"
}

# Usage: _oscar_value NAME_OF_VALUE
_oscar_value() {
  case $1 in
    FILE) _filedir ;;
    MODE) _oscar_option_value mode ;;
    UNIT) _oscar_offer < <(grep -sho '[^/]*\.\(service\|scope\)$' /proc/[0-9]*/cgroup | sort -u) ;;
    KEY=VALUE)
      if [[ $cur == *=* ]]; then
        local key=${cur%%=*}
        cur=${cur#*=}
        _oscar_option_value "$key"
      else
        _oscar_offer < <(sed -n 's/^  \([a-z_]*=\).*/\1/p' <<<"$help")
        compopt -o nospace
      fi
      ;;
  esac
}

# Completes the command that starts at that index of `words`. COMP_WORDS is also split at each =.
_oscar_program() {
  local before offset=0
  printf -v before %s "${words[@]:0:$1}"
  while [[ $before ]] && ((offset < COMP_CWORD)); do before=${before#"${COMP_WORDS[offset++]}"}; done
  _command_offset "$offset"
}

_oscar() {
  local cur prev words cword split help value i
  _init_completion -s || return
  if ((cword == 1)); then
    _oscar_offer < <("$1" --help | sed -n 's/^  \([a-z+][a-z+]*\)  .*/\1/p' && printf '%s\n' --help --version)
    return
  fi
  if [[ ${words[1]} == @(cc|c++) ]]; then
    _filedir
    return
  fi
  help=$("$1" "${words[1]}" --help 2>/dev/null) || return

  # From its name on, the line is the program's.
  if [[ ${words[1]} == run ]]; then
    for ((i = 2; i < cword; i++)); do
      case ${words[i]} in
        --) ((i++)) ;&
        [^-]*)
          _oscar_program "$i"
          return
          ;;
        *) [[ -z $(_oscar_value_of "${words[i]}") ]] || ((i++)) ;;
      esac
    done
  fi

  value=$(_oscar_value_of "$prev")
  if [[ $value ]]; then
    _oscar_value "$value"
  elif [[ $split == true ]]; then
    return
  elif [[ $cur == -* ]]; then
    _oscar_offer < <(sed -n 's/^ \+\(-[a-z], \)\?\(--[a-z-]*\).*/\2/p' <<<"$help")
  else
    case ${words[1]} in
      run | doctor) _command_offset "$COMP_CWORD" ;;
      status) _pids ;;
      *) _filedir ;;
    esac
  fi
}

complete -F _oscar oscar
