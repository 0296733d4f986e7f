<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>firesteel</groupId>
    <artifactId>overlay-modules</artifactId>
    <version>2</version>
  </parent>

  <artifactId>catalyst</artifactId>

  <properties>
    <upstream.path>sql/catalyst</upstream.path>
    <shaded.jar>${image}/jars/spark-catalyst${jar.suffix}</shaded.jar>
  </properties>

  <dependencies>
    <dependency>
      <groupId>firesteel</groupId>
      <artifactId>core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>firesteel</groupId>
      <artifactId>sql-api</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
