<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>firesteel</groupId>
    <artifactId>overlay-modules</artifactId>
    <version>1</version>
  </parent>

  <artifactId>connect-server</artifactId>

  <properties>
    <upstream.path>${connect.path}/server</upstream.path>
    <shaded.jar>${image}/jars/spark-connect${jar.suffix}</shaded.jar>
  </properties>

  <dependencies>
    <dependency>
      <groupId>firesteel</groupId>
      <artifactId>pipelines</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>firesteel</groupId>
      <artifactId>connect-common</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <artifactSet>
            <includes combine.children="append">
              <include>firesteel:connect-proto</include>
              <include>firesteel:connect-common</include>
            </includes>
          </artifactSet>
          <relocations combine.self="override">
            <relocation>
              <pattern>com.google.common</pattern>
              <shadedPattern>${connect.guava}</shadedPattern>
            </relocation>
            <relocation>
              <pattern>com.google.protobuf</pattern>
              <shadedPattern>org.sparkproject.connect.protobuf</shadedPattern>
            </relocation>
            <relocation>
              <pattern>com.google.rpc</pattern>
              <shadedPattern>org.sparkproject.connect.google_protos.rpc</shadedPattern>
            </relocation>
            <relocation>
              <pattern>com.google.gson</pattern>
              <shadedPattern>org.sparkproject.connect.gson</shadedPattern>
            </relocation>
            <relocation>
              <pattern>io.grpc</pattern>
              <shadedPattern>org.sparkproject.connect.grpc</shadedPattern>
            </relocation>
          </relocations>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The planner of 3.5 names classes of these two, which a job brings along if it uses them. -->
    <profile>
      <id>spark-3.5</id>
      <activation>
        <property>
          <name>line</name>
          <value>3.5</value>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>org.apache.spark</groupId>
          <artifactId>spark-avro_2.12</artifactId>
          <version>3.5.10</version>
          <scope>provided</scope>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <dependency>
          <groupId>org.apache.spark</groupId>
          <artifactId>spark-protobuf_2.12</artifactId>
          <version>3.5.10</version>
          <scope>provided</scope>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
