#!/usr/bin/env bash
# Starts a Spark Connect server. It takes spark-submit's options, and first --wait to stay in the
# foreground.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

if [[ ${1-} == --wait ]]; then
  shift
  export SPARK_NO_DAEMONIZE=1
fi
start_daemon submit org.apache.spark.sql.connect.service.SparkConnectServer 1 \
  --name "Spark Connect server" "$@"
