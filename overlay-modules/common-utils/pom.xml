<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>firesteel</groupId>
    <artifactId>overlay-modules</artifactId>
    <version>2</version>
  </parent>

  <artifactId>common-utils</artifactId>

  <properties>
    <upstream.path>common/utils</upstream.path>
    <shaded.jar>${image}/jars/spark-common-utils${jar.suffix}</shaded.jar>
  </properties>
</project>
