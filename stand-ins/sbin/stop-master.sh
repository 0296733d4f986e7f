#!/usr/bin/env bash
# Stops the standalone master on this machine.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

stop_daemon org.apache.spark.deploy.master.Master 1
