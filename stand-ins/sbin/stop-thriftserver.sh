#!/usr/bin/env bash
# Stops the JDBC and ODBC server on this machine.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

stop_daemon org.apache.spark.sql.hive.thriftserver.HiveThriftServer2 1
