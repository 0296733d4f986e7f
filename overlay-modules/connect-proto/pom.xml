<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>firesteel</groupId>
    <artifactId>overlay-modules</artifactId>
    <version>2</version>
  </parent>

  <artifactId>connect-proto</artifactId>
  <description>
    The Java classes that protoc generates from patched .proto files. They have a module of their
    own so that they are compiled only when the protocol changes.
  </description>

  <dependencies>
    <dependency>
      <groupId>firesteel</groupId>
      <artifactId>connect-unshaded</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>firesteel.release</groupId>
      <artifactId>spark-connect</artifactId>
      <version>0</version>
      <scope>system</scope>
      <systemPath>${unshaded.connect.jar}</systemPath>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>net.alchim31.maven</groupId>
        <artifactId>scala-maven-plugin</artifactId>
        <configuration>
          <skipMain>true</skipMain>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration combine.self="override"/>
      </plugin>
    </plugins>
  </build>
</project>
