<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>firesteel</groupId>
    <artifactId>overlay-modules</artifactId>
    <version>2</version>
  </parent>

  <artifactId>connect-unshaded</artifactId>
  <description>
    The official Connect jar with its shading undone, to compile and test against. Shading leaves
    the original names in Scala signatures, so scalac cannot use the jar as it is.
  </description>

  <properties>
    <shaded.jar>${unshaded.connect.jar}</shaded.jar>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <transformers>
            <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
          </transformers>
          <relocations combine.self="override">
            <relocation>
              <pattern>${connect.guava}</pattern>
              <shadedPattern>com.google.common</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.sparkproject.connect.protobuf</pattern>
              <shadedPattern>com.google.protobuf</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.sparkproject.connect.google_protos.rpc</pattern>
              <shadedPattern>com.google.rpc</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.sparkproject.connect.gson</pattern>
              <shadedPattern>com.google.gson</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.sparkproject.connect.grpc</pattern>
              <shadedPattern>io.grpc</shadedPattern>
            </relocation>
          </relocations>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- A release without the jar leaves this module empty, and so the other Connect modules. -->
    <profile>
      <id>with-connect</id>
      <activation>
        <file>
          <exists>${basedir}/../../work/${line}/release/jars/spark-connect_${scala.binary.version}-${spark.version}.jar</exists>
        </file>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-shade-plugin</artifactId>
            <configuration>
              <extraJars>
                <extraJar>${work}/release/jars/spark-connect${jar.suffix}</extraJar>
              </extraJars>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
