# shellcheck shell=bash
# The start of every plain stand-in. The test's own source follows it.
[ "$1" = --version ] && exec echo 1.0.0

state=${BASH_SOURCE[0]%/*}

met() {
  printf 'Finished.\nGOAL_STATUS: met\n'
}

hold() {
  : >"$state/holding"
  until [ -e "$state/released" ]; do sleep 0.05; done
}

# Several may start at once, and only one can make a file.
round=$(($(find "$state/prompts" -type f | wc -l) + 1))
until (set -C && : >"$state/prompts/$round") 2>/dev/null || [ ! -e "$state/prompts/$round" ]; do round=$((round + 1)); done
prompt=$state/prompts/$round
cat >"$prompt"
