<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../pom.xml</relativePath></parent>
  <artifactId>oko-tools</artifactId>

  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-cli</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-compiler-server</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-anti-ddos-core</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-firewall-core</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-dapper-core</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></dependency>
    <dependency><groupId>org.yaml</groupId><artifactId>snakeyaml</artifactId><version>2.4</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><scope>compile</scope></dependency>
  </dependencies>
</project>
