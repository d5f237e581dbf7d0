<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../../pom.xml</relativePath></parent>
  <artifactId>oko-compiler-server</artifactId>

  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-cli</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-compiler-core</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId></dependency>
    <dependency><groupId>io.prometheus</groupId><artifactId>prometheus-metrics-core</artifactId></dependency>
    <dependency><groupId>io.prometheus</groupId><artifactId>prometheus-metrics-exposition-textformats</artifactId></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-compiler-client</artifactId><version>${project.version}</version><scope>test</scope></dependency>
  </dependencies>
</project>
