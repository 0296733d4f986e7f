<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>firesteel</groupId>
    <artifactId>overlay-modules</artifactId>
    <version>2</version>
  </parent>

  <artifactId>connect-shims</artifactId>
  <description>
    Stand-ins for spark-core classes that the client names. Never on the classpath of a server.
  </description>

  <properties>
    <upstream.path>${connect.path}/shims</upstream.path>
    <!-- For Logging. `export` adds the dependency to upstream's module. -->
    <upstream.needs>spark-common-utils</upstream.needs>
    <shaded.jar>${image}/jars/connect-repl/spark-connect-broadcast-shim${jar.suffix}</shaded.jar>
  </properties>
</project>
