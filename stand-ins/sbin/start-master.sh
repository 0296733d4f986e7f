#!/usr/bin/env bash
# Starts a standalone master on this machine.
# shellcheck source=stand-ins/sbin/daemon-functions.sh
source "$(dirname "$0")/daemon-functions.sh"

start_daemon start org.apache.spark.deploy.master.Master 1 "$@"
