<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>firesteel</groupId>
    <artifactId>overlay-modules</artifactId>
    <version>1</version>
  </parent>

  <artifactId>core</artifactId>

  <properties>
    <upstream.path>core</upstream.path>
    <shaded.jar>${image}/jars/spark-core${jar.suffix}</shaded.jar>
  </properties>

  <dependencies>
    <dependency>
      <groupId>firesteel</groupId>
      <artifactId>common-utils</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
