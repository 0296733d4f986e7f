<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>firesteel</groupId>
    <artifactId>overlay-modules</artifactId>
    <version>2</version>
  </parent>

  <artifactId>pipelines</artifactId>

  <properties>
    <upstream.path>sql/pipelines</upstream.path>
    <shaded.jar>${image}/jars/spark-pipelines${jar.suffix}</shaded.jar>
  </properties>

  <dependencies>
    <dependency>
      <groupId>firesteel</groupId>
      <artifactId>sql</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
