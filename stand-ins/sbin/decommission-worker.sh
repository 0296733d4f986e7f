#!/usr/bin/env bash
# Has this machine's workers take no more work, and their executors hand on their blocks. The
# workers need spark.decommission.enabled: without it, the signal ends them.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

for ((instance = 1; instance <= ${SPARK_WORKER_INSTANCES:-1}; instance++)); do
  "$SPARK_HOME/sbin/spark-daemon.sh" decommission org.apache.spark.deploy.worker.Worker "$instance"
done
