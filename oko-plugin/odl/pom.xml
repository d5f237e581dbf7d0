<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../../pom.xml</relativePath></parent>
  <artifactId>oko-plugin-odl</artifactId>

  <dependencies>
    <dependency><groupId>org.opendaylight.mdsal</groupId><artifactId>mdsal-dom-api</artifactId></dependency>
    <dependency><groupId>org.opendaylight.mdsal</groupId><artifactId>mdsal-dom-spi</artifactId></dependency>
    <dependency><groupId>org.opendaylight.controller</groupId><artifactId>sal-distributed-datastore</artifactId><version>11.0.2</version><scope>provided</scope></dependency>
    <dependency><groupId>org.opendaylight.netconf</groupId><artifactId>netconf-api</artifactId></dependency>
    <dependency><groupId>org.opendaylight.controller</groupId><artifactId>raft-spi</artifactId><version>11.0.2</version></dependency>
    <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>yang-data-codec-binfmt</artifactId></dependency>
    <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>yang-data-codec-gson</artifactId></dependency>
    <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>yang-data-codec-xml</artifactId></dependency>
    <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>yang-data-impl</artifactId></dependency>
    <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>yang-data-spi</artifactId></dependency>
    <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>yang-data-tree-spi</artifactId></dependency>
    <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>binding-data-codec-osgi</artifactId></dependency>
    <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>binding-data-codec-spi</artifactId></dependency>
    <dependency><groupId>org.opendaylight.aaa.web</groupId><artifactId>web-api</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.framework</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.service.component</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.service.component.annotations</artifactId><scope>provided</scope></dependency>
  </dependencies>
</project>
