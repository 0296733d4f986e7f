<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>firesteel</groupId>
  <artifactId>firesteel</artifactId>
  <version>2</version>
  <packaging>pom</packaging>
  <description>Firesteel, a distribution of Apache Spark</description>

  <modules>
    <module>build-tool</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <junit.version>5.14.2</junit.version>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.13.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.0</version>
          <configuration>
            <createDependencyReducedPom>false</createDependencyReducedPom>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.5.0</version>
        <inherited>false</inherited>
        <configuration>
          <java>
            <includes>
              <include>build-tool/src/**/*.java</include>
              <include>overlay-modules/*/src/**/*.java</include>
              <include>examples/**/*.java</include>
              <include>tests/**/*.java</include>
            </includes>
            <googleJavaFormat>
              <version>1.28.0</version>
            </googleJavaFormat>
          </java>
          <scala>
            <includes>
              <include>overlay-modules/*/src/**/*.scala</include>
              <include>examples/**/*.scala</include>
              <include>tests/**/*.scala</include>
            </includes>
            <scalafmt>
              <version>3.8.1</version>
              <file>.scalafmt.conf</file>
            </scalafmt>
          </scala>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The build tool passes the line, its versions from upstream.lock, and its shim folders. -->
    <profile>
      <id>line</id>
      <activation>
        <property>
          <name>line</name>
        </property>
      </activation>
      <modules>
        <module>work/${line}/classpath</module>
        <module>overlay-modules</module>
      </modules>
    </profile>

    <!-- For ci/lint. .mvn/jvm.config opens the parts of javac that Error Prone needs. -->
    <profile>
      <id>error-prone</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>true</failOnWarning>
              <compilerArgs>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>-Xplugin:ErrorProne -XepExcludedPaths:.*/work/[0-9.]+/patched/.*</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
