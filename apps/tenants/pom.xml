<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../../pom.xml</relativePath></parent>
  <artifactId>oko-tenants</artifactId>
  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-admin</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-compiler-client</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.service.component.annotations</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-compiler-core</artifactId><version>${project.version}</version><scope>test</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-testkit</artifactId><version>${project.version}</version><scope>test</scope></dependency>
  </dependencies>
</project>
