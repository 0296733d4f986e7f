#!/usr/bin/env bash
# Stops the workers on every host of conf/workers.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

exec "$SPARK_HOME/sbin/workers.sh" "$SPARK_HOME/sbin/stop-worker.sh"
