<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../../pom.xml</relativePath></parent>
  <artifactId>oko-plugin-testkit</artifactId>
  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-host</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.opendaylight.mdsal</groupId><artifactId>mdsal-dom-broker</artifactId></dependency>
    <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>yang-parser-impl</artifactId></dependency>
    <dependency><groupId>org.apache.karaf.shell</groupId><artifactId>org.apache.karaf.shell.core</artifactId><scope>compile</scope></dependency>
    <dependency><groupId>org.jline</groupId><artifactId>jline</artifactId><version>3.21.0</version></dependency>
  </dependencies>
</project>
