# shellcheck shell=bash
# Runs where GOALPOST_HOME is a small disk of its own. The arguments are the command of a run whose
# agent waits for the file `full`. What Goalpost answers is left in the temporary folder.
goalpost=$1
cd "$TMPDIR" || exit
cp config.toml "$GOALPOST_HOME"

fill_the_disk() {
  cat /dev/zero >>"$GOALPOST_HOME/filler"
}

free_bytes() {
  echo $(($(stat --file-system --format '%a * %S' "$GOALPOST_HOME")))
}

"$@" >run.json &
until [ -e working ] || [ -s run.json ]; do sleep 0.05; done
fill_the_disk
touch full
wait

# Whatever room Goalpost has made for itself is taken again.
fill_the_disk
"$goalpost" runs list --json >list.json

id=$(grep -o '"id": *"[^"]*"' run.json | head -n 1 | cut -d '"' -f 4)
# Even the reserve may have been used up.
rm -f "$GOALPOST_HOME"/reserve*
fill_the_disk
free_bytes >free-before
"$goalpost" runs delete "$id" || exit
free_bytes >free-after
"$goalpost" runs list --json >list-after.json
