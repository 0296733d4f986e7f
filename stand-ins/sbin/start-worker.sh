#!/usr/bin/env bash
# Starts SPARK_WORKER_INSTANCES workers on this machine, or one. Each takes the next free ports.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

if [[ $# == 0 ]]; then
  echo "Usage: $0 spark://HOST:PORT [OPTION...]" >&2
  exit 1
fi
for ((instance = 1; instance <= ${SPARK_WORKER_INSTANCES:-1}; instance++)); do
  start_daemon start org.apache.spark.deploy.worker.Worker "$instance" "$@"
done
