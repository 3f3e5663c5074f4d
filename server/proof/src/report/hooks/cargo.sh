# shellcheck shell=bash
# A test that failed before must not keep the later ones from running.
case " $* " in
  *-fail*) command cargo "$@" ;;
  " test "*) command cargo test --no-fail-fast "${@:2}" ;;
  " nextest run "*) command cargo nextest run --no-fail-fast "${@:3}" ;;
  *) command cargo "$@" ;;
esac
