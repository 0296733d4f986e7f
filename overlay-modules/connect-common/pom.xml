<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>firesteel</groupId>
    <artifactId>overlay-modules</artifactId>
    <version>2</version>
  </parent>

  <artifactId>connect-common</artifactId>
  <description>
    Shaded into both the server jar and the client jar, as in Spark.
  </description>

  <properties>
    <upstream.path>${connect.path}/common</upstream.path>
  </properties>

  <dependencies>
    <dependency>
      <groupId>firesteel</groupId>
      <artifactId>sql-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>firesteel</groupId>
      <artifactId>connect-proto</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
