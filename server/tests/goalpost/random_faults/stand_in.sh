# shellcheck shell=bash
# The agent of every run, or with the arguments `check TASK` its done-when command.
# Both note what they do in the task's journal, which `journal.rs` reads.
[[ ${1:-} != --version ]] || exec echo 1.0.0

state=${BASH_SOURCE[0]%/*}
place=$state/at-work/${PWD##*/}

note() {
  echo "$*" >>"$journal"
}

# Whoever starts in a repository takes its place, so one that was already there finds it taken.
begin() {
  task=$1
  journal=$state/journals/$task
  own_mark=$task-$RANDOM
  # Only in-place runs take turns.
  [[ $PWD != *copies ]] || place=$state/at-work/$task
  echo "$own_mark" >"$place"
}

dawdle() {
  sleep "0.0$((RANDOM % 5))"
  [[ $(<"$place") == "$own_mark" ]] || note overlapped
}

# It passes only after an honest claim.
if [[ ${1:-} == check ]]; then
  begin "$2"
  dawdle
  if [[ $(grep -v '^check-' "$journal" | tail -n 1) == claimed ]]; then
    note check-passed
    exit 0
  fi
  note check-failed
  exit 1
fi

prompt=$(cat)
[[ $prompt =~ task-[0-9]+ ]] || exit 9
begin "${BASH_REMATCH[0]}"
round=$(grep -c '^sent' "$journal")
note sent "$(grep -o 'wish-[0-9]*' <<<"$prompt" | tr '\n' ' ')"
read -ra script <"$state/scripts/$task"
behaviour=${script[round]:-claim}

if [[ $behaviour != idle ]]; then
  line="agent: $task, round $round"
  echo "$line" >>"$task.txt"
  note wrote "$line"
fi
dawdle

case $behaviour in
hold) until [[ -e $state/released/$task ]]; do dawdle; done ;;
commit) git add "$task.txt" && git commit -qm "$task" "$task.txt" ;;
esac

case $behaviour in
claim | hold | commit)
  note claimed
  echo 'GOAL_STATUS: met'
  ;;
lie)
  note lied
  echo 'GOAL_STATUS: met'
  ;;
block)
  note blocked
  echo 'GOAL_STATUS: blocked'
  ;;
crash)
  note crashed
  echo 'GOAL_STATUS: met'
  exit 3
  ;;
work | idle) echo 'I will say GOAL_STATUS: met once it is.' ;;
esac
