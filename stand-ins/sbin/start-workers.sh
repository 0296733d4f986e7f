#!/usr/bin/env bash
# Starts workers for this machine's master on every host of conf/workers.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

exec "$SPARK_HOME/sbin/workers.sh" "$SPARK_HOME/sbin/start-worker.sh" \
  "spark://$(master_host):${SPARK_MASTER_PORT:-7077}" "$@"
