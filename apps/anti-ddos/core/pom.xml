<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../../../pom.xml</relativePath></parent>
  <artifactId>oko-anti-ddos-core</artifactId>

  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-cli</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-app</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-p0f</artifactId><version>${project.version}</version></dependency>
  </dependencies>
</project>
