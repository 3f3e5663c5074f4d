# shellcheck shell=bash
# The runs that every fixture has, under the same names. All of them work in place.

two_steps='{preset: "survey", commands: ["survey", "sum-up"], values: {topic: "the marsh"}}'

make_successes() {
  repository projects/verified
  echo 'Not committed' >>projects/verified/notes.txt
  echo 'Not even added' >projects/verified/draft.txt
  run verified verified/check-passed '{doneWhen: "cat check.sh"}'
  run goal-met done/goal-met '{agent: "acp", locale: "zh-CN"}' -H 'Idempotency-Key: nightly-1'
  run native-goal done/goal-met '{agent: "thorough"}'
  run finished done/finished "$two_steps"
  run committed done/goal-met

  run continued done/goal-met
  order continued continue '{"message": "Add a second note"}'
  wait_until is continued done/goal-met

  run undone done/goal-met
  order undone undo

  run forced done/goal-met
  echo 'An edit of my own' >>projects/forced/notes.txt
  order forced 'undo?force=true'

  run new-repository done/goal-met
  beyond_undo new-repository/extra

  mkdir projects/no-git
  run no-git done/goal-met
  beyond_undo no-git/notes.txt
}

make_unfinished_runs() {
  run follow-up done/goal-met
  run waiting waiting/rate-limited '{agent: "acp"}'
  start_and_hold running
  submit behind '{project: "running", doneWhen: "cat later.txt"}'
  submit queued-claude '{agent: "thorough"}'
  submit queued-acp '{agent: "acp"}'
  submit queued-steps "$two_steps"' + {agent: "thorough"}'
  order follow-up continue '{"message": "Mention the kingfisher"}'
  wait_until is waiting waiting/rate-limited
}
