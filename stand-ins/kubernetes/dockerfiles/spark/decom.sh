#!/usr/bin/env bash
# With spark.decommission.enabled, Kubernetes runs this before it stops an executor's pod. The
# executor hands on its blocks, and then ends.
set -euo pipefail

executor=$(pgrep --oldest --uid "$UID" --full '^\S*java .*KubernetesExecutorBackend') || exit 0
kill -s PWR "$executor"
tail --pid "$executor" --follow /dev/null
