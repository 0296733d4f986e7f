# shellcheck shell=bash
# What the start and stop scripts share. They source it.

export SPARK_HOME=${SPARK_HOME:-$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)}
# shellcheck source=/dev/null
source "$SPARK_HOME/bin/load-spark-env.sh"

master_host() {
  echo "${SPARK_MASTER_HOST:-${SPARK_LOCAL_IP:-$(hostname -f)}}"
}

# Usage: start_daemon start|submit CLASS INSTANCE [OPTION...]
start_daemon() {
  case ${*: -1} in
    -h | --help)
      if [[ $1 == submit ]]; then
        exec "$SPARK_HOME/bin/spark-submit" --help
      fi
      exec "$SPARK_HOME/bin/spark-class" "$2" --help
      ;;
  esac
  "$SPARK_HOME/sbin/spark-daemon.sh" "$@" || exit
  # spark-daemon.sh prints why a daemon died at once, but does not fail.
  if [[ -z ${SPARK_NO_DAEMONIZE+set} ]]; then
    "$SPARK_HOME/sbin/spark-daemon.sh" status "$2" "$3" >/dev/null || exit 1
  fi
}

# Usage: stop_daemon CLASS INSTANCE
stop_daemon() {
  "$SPARK_HOME/sbin/spark-daemon.sh" stop "$@"
}
