<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../../pom.xml</relativePath></parent>
  <artifactId>oko-plugin-host</artifactId>
  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-app</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-api</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-odl</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.opendaylight.mdsal</groupId><artifactId>mdsal-dom-api</artifactId></dependency>
    <dependency><groupId>org.opendaylight.mdsal</groupId><artifactId>mdsal-dom-spi</artifactId></dependency>
    <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>yang-data-impl</artifactId></dependency>
    <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>yang-data-codec-gson</artifactId></dependency>
    <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>yang-data-tree-ri</artifactId></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.service.component.annotations</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.apache.karaf.shell</groupId><artifactId>org.apache.karaf.shell.core</artifactId><scope>compile</scope><exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions></dependency>
  </dependencies>
</project>
