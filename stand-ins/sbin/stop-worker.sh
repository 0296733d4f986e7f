#!/usr/bin/env bash
# Stops the workers that start-worker.sh started on this machine.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

for ((instance = 1; instance <= ${SPARK_WORKER_INSTANCES:-1}; instance++)); do
  stop_daemon org.apache.spark.deploy.worker.Worker "$instance"
done
