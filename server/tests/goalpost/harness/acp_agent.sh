# shellcheck shell=bash
# Speaks just enough of the Agent Client Protocol to play the scripts `turn-N.sh` beside it.
# It keeps all that it receives, which also tells it, after a restart, which turn is next.
state=${BASH_SOURCE[0]%/*}

receive() {
  IFS= read -r line || exit 0
  printf '%s\n' "$line" >>"$state/received.jsonl"
}

# The argument is the `result` or `error` member.
respond() {
  printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"
}

trickle() {
  for byte in $(od -An -v -tx1 "$1"); do
    printf %b "\\x$byte"
    sleep 0.002
  done
}

play_turn() {
  round=$(grep -c '"method":"session/prompt"' "$state/received.jsonl")
  local turn=$round
  until [ -e "$state/turn-$turn.sh" ]; do turn=$((turn - 1)); done
  # shellcheck source=/dev/null
  source "$state/turn-$turn.sh"
}

while receive; do
  [[ $line =~ \"id\":([0-9]+) ]] || continue
  id=${BASH_REMATCH[1]}
  case $line in
  *'"method":"initialize"'*) respond '"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":false}}' ;;
  *'"method":"session/new"'*) respond '"result":{"sessionId":"scripted-session"}' ;;
  *'"method":"session/prompt"'*) play_turn ;;
  *) respond '"error":{"code":-32601,"message":"Method not found"}' ;;
  esac
done
