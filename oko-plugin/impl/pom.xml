<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../../pom.xml</relativePath></parent>
  <artifactId>oko-plugin-impl</artifactId>

  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-api</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-openflow</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.opendaylight.mdsal</groupId><artifactId>mdsal-binding-api</artifactId></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.service.component.annotations</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId></dependency>
    <dependency><groupId>io.prometheus</groupId><artifactId>prometheus-metrics-exposition-textformats</artifactId></dependency>
    <dependency><groupId>org.opendaylight.mdsal</groupId><artifactId>mdsal-dom-api</artifactId></dependency>
    <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>binding-data-codec-api</artifactId></dependency>
    <dependency><groupId>org.opendaylight.netconf</groupId><artifactId>netconf-api</artifactId></dependency>
    <dependency><groupId>org.opendaylight.infrautils</groupId><artifactId>diagstatus-api</artifactId></dependency>
    <dependency><groupId>org.opendaylight.controller</groupId><artifactId>sal-clustering-commons</artifactId><version>11.0.2</version></dependency>
    <dependency><groupId>org.opendaylight.controller</groupId><artifactId>repackaged-pekko</artifactId><version>11.0.2</version></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.framework</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-switch</artifactId><version>${project.version}</version><scope>test</scope></dependency>
  </dependencies>
</project>
