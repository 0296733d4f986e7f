#!/usr/bin/env bash
# Stops the Spark Connect server on this machine.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

stop_daemon org.apache.spark.sql.connect.service.SparkConnectServer 1
