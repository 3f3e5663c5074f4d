# shellcheck shell=bash
# Drives a released Goalpost in a folder of its own, and packs what it leaves. Each `make-version-N` sources this.
#
# An archive holds:
#   goalpost/   Goalpost's folder
#   home/       the user's home, with an installed skill
#   projects/   one project for each case. Its name tells `stand-in` what to do there
#   earlier/    each project as it must be once its runs are undone
#   sources/    where the skill and the presets were installed from
#   recorded/   the runs' ids by name, and the release's own answers by route, in each language
stand_in=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/stand-in
token=only-for-the-fixture
server=''

goalpost() {
  exec env -i HOME="$root/home" GOALPOST_HOME="$root/goalpost" GOALPOST_TOKEN=$token TMPDIR="$root/tmp" \
    PATH="$root/bin" LANG=C.UTF-8 GIT_CONFIG_NOSYSTEM=1 "$binary" "$@"
}

wait_until() {
  for _ in {1..200}; do
    if "$@"; then return; fi
    sleep 0.05
  done
  echo "Gave up waiting for: $*" >&2
  api "runs?limit=1" >&2
  exit 1
}

start_server() {
  rm -f tmp/link
  goalpost serve --port 0 --no-open --json >tmp/link &
  server=$!
  wait_until grep -qs token= tmp/link
  url=$(grep -o 'http://127.0.0.1:[0-9]*' tmp/link)
}

# stop_server SIGNAL
stop_server() {
  kill "-$1" "$server"
  wait "$server" 2>/dev/null || true
  server=''
}

# api ROUTE [CURL_OPTION...]
api() { curl -sS --fail-with-body --noproxy '*' -H "Authorization: Bearer $token" "$url/api/$1" "${@:2}"; }

# order RUN ACTION [BODY]
order() { api "runs/$(<"tmp/ids/$1")/$2" --json "${3:-"{}"}" >/dev/null; }

# is RUN STATUS/REASON_CODE
is() { [[ $(api "runs/$(<"tmp/ids/$1")" | jq -r '"\(.status)/\(.reasonCode)"') == "$2" ]]; }

repository() {
  mkdir -p "$1"
  echo 'First note' >"$1/notes.txt"
  echo 'Old' >"$1/old.txt"
  echo 'echo Built' >"$1/build.sh"
  git -C "$1" init -q --template= --initial-branch=main
  git -C "$1" add .
  git -C "$1" commit -qm Start
}

# submit RUN [FIELDS] [CURL_OPTION...]: FIELDS is a jq object that is laid over a plain goal in projects/RUN.
submit() {
  local body project
  body=$(jq -n --arg name "$1" --arg projects "$root/projects" '
    {preset: "goal", agent: "plain", project: $name, values: {goalDescription: "Write a note for \($name)"}}
    + '"${2:-"{}"}"' | .project = "\($projects)/\(.project)"')
  project=$(jq -r .project <<<"$body")
  [[ -d $project ]] || repository "$project"
  [[ -d earlier/${project##*/} ]] || cp -a "$project" earlier/
  api runs --json "$body" "${@:3}" | jq -r .id >"tmp/ids/$1"
}

# run RUN STATUS/REASON_CODE [FIELDS] [CURL_OPTION...]
run() {
  submit "$1" "${@:3}"
  wait_until is "$1" "$2"
}

# start_and_hold RUN [FIELDS]
start_and_hold() {
  submit "$@"
  wait_until test -e "tmp/holding-$1"
}

# beyond_undo PROJECT/PATH: a change that no undo takes back.
beyond_undo() { cp -aT "projects/$1" "earlier/$1"; }

preset() {
  mkdir -p "sources/$1"
  jq -n --arg id "$1" '{taskPresetId: $id, version: "1.0.0"}' >"sources/$1/manifest.json"
  jq -n '{sections: [{id: "main", fields: [
    {id: "steps", renderer: "command-picker", label: "Steps", selectionMode: "multiple", required: true},
    {id: "topic", renderer: "multiline-text", label: "Topic", required: true}]}]}' >"sources/$1/panel.json"
  jq -n '{version: "1.1", commands: [
    {id: "survey", label: "Survey", skill: "herons", prompt: "Survey {topic}"},
    {id: "sum-up", label: "Sum up", prompt: "Sum up {topic}"}]}' >"sources/$1/commands.json"
  jq -n '{requirements: [{type: "skills", name: "herons", source: "example/herons"}]}' \
    >"sources/$1/task-preset.json"
  (goalpost preset add "$root/sources/$1" --yes)
}

set_up() {
  mkdir -p bin earlier goalpost home projects recorded sources/herons tmp/{heard,ids}
  # Only these are on PATH, so that no real agent is found.
  for program in bash bwrap cat chmod env git grep mkdir mv rm sh sleep true; do
    ln -s "$(type -P $program)" bin/
  done
  cp "$stand_in" stand-in
  ln -s stand-in vanishing
  printf '[user]\nname = Test\nemail = test@example.com\n' >home/.gitconfig
  cat >goalpost/config.toml <<END
# One at a time, so that any run can be kept in the queue.
max_parallel_runs = 1
retry_seconds = 20

[agents.plain]
protocol = "plain"
command = ["$root/stand-in", "plain"]

[agents.vanishing]
protocol = "plain"
command = ["$root/vanishing", "plain"]

[agents.acp]
protocol = "acp"
command = ["$root/stand-in", "acp"]

[agents.thorough]
family = "claude"
command = ["$root/stand-in", "claude"]
model = "opus"
env = { MAX_THINKING_TOKENS = "32000" }
END
  printf -- '---\nname: herons\ndescription: Counts herons.\n---\n\nCount the herons twice.\n' >sources/herons/SKILL.md
  (goalpost skill add "$root/sources/herons" --agent plain --agent acp --agent thorough --yes)
  preset survey
  preset resting
}

# record ROUTE...: the answers of these routes, and of each run's.
record() {
  local routes=("$@") file id language route
  for file in tmp/ids/*; do
    id=$(<"$file")
    routes+=("runs/$id" "runs/$id/request" "runs/$id/diff" "runs/$id/transcript?after=0")
    jq -n --arg name "${file##*/}" --arg id "$id" '{($name): $id}'
  done >tmp/names
  jq -s add tmp/names >recorded/runs.json
  for language in en-US zh-CN; do
    for route in "${routes[@]}"; do
      printf '{"/api/%s": %s}' "$route" "$(api "$route" -H "Accept-Language: $language")"
    done | jq -s add >"recorded/$language.json"
  done
}

clean_up() {
  [[ -z $server ]] || stop_server KILL
  rm -rf "$root"
}

# begin NAME RELEASED_BINARY: starts a server on new settings, in the folder at which the tests mount the archive.
begin() {
  archive=$1.tar.xz
  root=/var/tmp/goalpost-$1
  binary=$(realpath -e "$2")
  umask 022
  mkdir "$root"
  trap clean_up EXIT
  cd "$root" || exit
  export GIT_CONFIG_GLOBAL=$root/home/.gitconfig GIT_CONFIG_NOSYSTEM=1

  set_up
  start_server
  api presets/resting/enabled -X PUT --json '{"enabled": false}' >/dev/null
  api folders --json '{"kind": "vault", "path": "'"$root"'/sources", "name": "Field notes"}' >/dev/null
}

# pack FOLDER: Goalpost compares the times of files to the nanosecond, which takes the POSIX format.
# An overlay's scratch folder is left out, since nobody may read it and each mount makes it anew.
pack() {
  tar --create --xz --file "$1/$archive" --owner=0 --group=0 --numeric-owner --sort=name \
    --format=posix --pax-option=delete=atime,delete=ctime --exclude='own/work/*/work' \
    earlier goalpost home projects recorded sources
}
