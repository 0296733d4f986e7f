<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>firesteel</groupId>
    <artifactId>overlay-modules</artifactId>
    <version>2</version>
  </parent>

  <artifactId>compare</artifactId>

  <properties>
    <shaded.jar>${image}/jars/firesteel-compare${jar.suffix}</shaded.jar>
  </properties>

  <dependencies>
    <dependency>
      <groupId>firesteel</groupId>
      <artifactId>sql</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- It has no Scala, and Scala 2.12's compiler cannot read its records. -->
      <plugin>
        <groupId>net.alchim31.maven</groupId>
        <artifactId>scala-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>compile-scala</id>
            <phase>none</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
