#!/usr/bin/env bash
# Runs a command on every host of conf/workers at once, over ssh. Fails if any of them does.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

if [[ $# == 0 ]]; then
  echo "Usage: $0 COMMAND [ARGUMENT...]" >&2
  exit 1
fi

list=${SPARK_WORKERS:-$SPARK_CONF_DIR/workers}
hosts=localhost
if [[ -n ${SPARK_WORKERS-} || -e $list ]]; then
  # An editor on Windows adds a byte-order mark and carriage returns.
  hosts=$(sed -e $'1s/^\xef\xbb\xbf//' -e $'s/\r//g' -e 's/#.*//' "$list") || exit
fi
read -r -d '' -a hosts <<<"$hosts"
read -r -a ssh_options <<<"${SPARK_SSH_OPTS-}"
if [[ ${#hosts[@]} == 0 ]]; then
  echo "$list names no host." >&2
  exit 1
fi

run_on() {
  if [[ $1 == localhost ]]; then
    "${@:2}"
  else
    ssh -n "${ssh_options[@]}" -- "$1" "$(printf '%q ' "${@:2}")"
  fi
}

set -o pipefail
runs=()
for host in "${hosts[@]}"; do
  run_on "$host" "$@" 2>&1 | while IFS= read -r line || [[ -n $line ]]; do
    echo "$host: $line"
  done &
  runs+=("$!")
done
status=0
for index in "${!runs[@]}"; do
  if ! wait "${runs[index]}"; then
    echo "The command failed on ${hosts[index]}." >&2
    status=1
  fi
done
exit "$status"
