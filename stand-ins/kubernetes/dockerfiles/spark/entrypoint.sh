#!/usr/bin/env bash
# Spark starts a pod with the argument `driver` or `executor`. Anything else is run as a command.
set -euo pipefail

# Hadoop's login fails for a user id without a name, as a cluster may give a pod.
name_the_user() {
  export LD_PRELOAD=libnss_wrapper.so${LD_PRELOAD:+:$LD_PRELOAD} NSS_WRAPPER_GROUP=/etc/group
  NSS_WRAPPER_PASSWD=$(LD_PRELOAD='' mktemp)
  export NSS_WRAPPER_PASSWD
  echo "spark:x:$UID:${GROUPS[0]}::$PWD:/bin/false" >"$NSS_WRAPPER_PASSWD"
}

run_driver() {
  exec "$SPARK_HOME/bin/spark-submit" --deploy-mode client \
    --conf "spark.driver.bindAddress=$SPARK_DRIVER_BIND_ADDRESS" \
    --conf "spark.executorEnv.SPARK_DRIVER_POD_IP=$SPARK_DRIVER_BIND_ADDRESS" "$@"
}

run_executor() {
  local name entry options=() classpath=
  # Spark numbers the JVM's options, and a later one overrides an earlier.
  for name in $(printf '%s\n' "${!SPARK_JAVA_OPT_@}" | sort --version-sort); do
    options+=("${!name}")
  done
  for entry in "${SPARK_CONF_DIR-$SPARK_HOME/conf}" "${HADOOP_CONF_DIR-}" "${SPARK_CLASSPATH-}" \
    "$SPARK_HOME/jars/*" "${SPARK_EXTRA_CLASSPATH-}" "${SPARK_DIST_CLASSPATH-}"; do
    classpath+=${entry:+$entry:}
  done
  exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" "${options[@]}" \
    "-Xms$SPARK_EXECUTOR_MEMORY" "-Xmx$SPARK_EXECUTOR_MEMORY" -cp "$classpath$PWD" \
    org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBackend \
    --app-id "$SPARK_APPLICATION_ID" \
    --cores "$SPARK_EXECUTOR_CORES" \
    --driver-url "$SPARK_DRIVER_URL" \
    --executor-id "$SPARK_EXECUTOR_ID" \
    --hostname "$SPARK_EXECUTOR_POD_IP" \
    --podName "$SPARK_EXECUTOR_POD_NAME" \
    --resourceProfileId "$SPARK_RESOURCE_PROFILE_ID"
}

getent passwd "$UID" >/dev/null || name_the_user
case ${1-} in
  driver) run_driver "${@:2}" ;;
  executor) run_executor ;;
  '')
    echo "Give a command, such as spark-submit, or else driver or executor." >&2
    exit 2
    ;;
  *) exec "$@" ;;
esac
