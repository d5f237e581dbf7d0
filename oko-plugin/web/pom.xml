<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../../pom.xml</relativePath></parent>
  <artifactId>oko-plugin-web</artifactId>

  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-odl</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-api</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.opendaylight.aaa.web</groupId><artifactId>web-api</artifactId></dependency>
    <dependency><groupId>org.opendaylight.aaa</groupId><artifactId>aaa-shiro</artifactId></dependency>
    <dependency><groupId>org.opendaylight.infrautils</groupId><artifactId>ready-api</artifactId></dependency>
    <dependency><groupId>org.eclipse.jetty</groupId><artifactId>jetty-server</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.framework</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.util.tracker</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.service.component.annotations</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></dependency>
  </dependencies>
</project>
