<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>firesteel</groupId>
    <artifactId>overlay-modules</artifactId>
    <version>2</version>
  </parent>

  <artifactId>sql-api</artifactId>

  <properties>
    <upstream.path>sql/api</upstream.path>
    <shaded.jar>${image}/jars/spark-sql-api${jar.suffix}</shaded.jar>
  </properties>

  <dependencies>
    <dependency>
      <groupId>firesteel</groupId>
      <artifactId>common-utils</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
