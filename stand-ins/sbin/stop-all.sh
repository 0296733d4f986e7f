#!/usr/bin/env bash
# Stops what start-all.sh started. A host that is down does not keep the master running.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

"$SPARK_HOME/sbin/stop-workers.sh"
status=$?
"$SPARK_HOME/sbin/stop-master.sh" && exit "$status"
