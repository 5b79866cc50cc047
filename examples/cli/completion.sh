# shellcheck shell=bash
# Bash completion for perfhist. The words come from its own help, so they are never out of date.
_perfhist() {
  local word=${COMP_WORDS[COMP_CWORD]} program=${1/#\~/$HOME} choices=
  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$program" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z]*\) .*/\1/p')"
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-.,\)\?\(--[a-z-]*\).*/\2/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _perfhist perfhist
