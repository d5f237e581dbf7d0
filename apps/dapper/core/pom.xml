<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../../../pom.xml</relativePath></parent>
  <artifactId>oko-dapper-core</artifactId>

  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-cli</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-app</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-packet</artifactId><version>${project.version}</version></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>build-runner</id>
            <phase>process-classes</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <classpathScope>compile</classpathScope>
              <arguments>
                <argument>-XX:TieredStopAtLevel=1</argument>
                <argument>-XX:+UseSerialGC</argument>
                <argument>-classpath</argument>
                <classpath/>
                <argument>org.oko.dapper.core.offline.BuildRunner</argument>
                <argument>${project.basedir}/src/main/c/runner.c</argument>
                <argument>${project.build.outputDirectory}/org/oko/dapper/core/offline</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
