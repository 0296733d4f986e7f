# Firesteel with its Python libraries, as the image of drivers and executors on Kubernetes.
# Build it in the unpacked tarball: bin/docker-image-tool.sh -r REPOSITORY -t TAG build

# This release has Java 17 and Python 3.11, on which every line runs.
FROM debian:bookworm-slim

ARG spark_uid=185

# Debian serves only a package's newest build, so a pinned version would soon fail to install.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        krb5-user libnss-wrapper openjdk-17-jre-headless procps python3-venv tini \
    && rm -rf /var/lib/apt/lists/*

COPY python/requirements.txt /opt/spark/python/requirements.txt
RUN python3 -m venv /opt/python \
    && /opt/python/bin/pip install --no-cache-dir --requirement /opt/spark/python/requirements.txt

COPY jars /opt/spark/jars
COPY bin /opt/spark/bin
COPY sbin /opt/spark/sbin
COPY python /opt/spark/python
COPY examples /opt/spark/examples
COPY licenses /opt/spark/licenses
COPY LICENSE NOTICE RELEASE /opt/spark/
COPY kubernetes/dockerfiles/spark/entrypoint.sh kubernetes/dockerfiles/spark/decom.sh /opt/

# A cluster may choose another user, who is then in group 0.
RUN useradd --system --uid "$spark_uid" --gid 0 --home-dir /opt/spark/work-dir spark \
    && install --directory --owner spark --group 0 --mode 775 /opt/spark/work-dir

ENV SPARK_HOME=/opt/spark
ENV PATH=/opt/python/bin:/opt/spark/bin:$PATH
WORKDIR /opt/spark/work-dir
USER $spark_uid
ENTRYPOINT ["/usr/bin/tini", "-s", "--", "/opt/entrypoint.sh"]
