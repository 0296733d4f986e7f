#!/usr/bin/env bash
# Starts a master on this machine, and workers on every host of conf/workers.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

if [[ $# != 0 ]]; then
  echo "Usage: $0. It takes its settings from conf/spark-env.sh and conf/workers." >&2
  exit 1
fi
# Left to itself, the master may take another address than the workers are sent to.
"$SPARK_HOME/sbin/start-master.sh" --host "$(master_host)" && "$SPARK_HOME/sbin/start-workers.sh"
