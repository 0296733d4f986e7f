#!/usr/bin/env bash
# Starts the JDBC and ODBC server. It takes spark-submit's options, and --hiveconf KEY=VALUE.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

# It asks for no password by default, so it listens on loopback unless it is given an address.
if [[ $* != *hive.server2.thrift.bind.host=* ]]; then
  export HIVE_SERVER2_THRIFT_BIND_HOST=${HIVE_SERVER2_THRIFT_BIND_HOST:-127.0.0.1}
fi
start_daemon submit org.apache.spark.sql.hive.thriftserver.HiveThriftServer2 1 \
  --name "Thrift JDBC/ODBC Server" "$@"
