<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../../pom.xml</relativePath></parent>
  <artifactId>oko-plugin-openflow</artifactId>

  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-odl</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-pipeline</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.opendaylight.mdsal</groupId><artifactId>mdsal-binding-api</artifactId></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.service.component.annotations</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.opendaylight.mdsal</groupId><artifactId>mdsal-eos-binding-api</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId></dependency>
    <dependency><groupId>org.opendaylight.openflowplugin</groupId><artifactId>openflowplugin-api</artifactId></dependency>
    <dependency><groupId>org.opendaylight.openflowplugin</groupId><artifactId>openflowplugin</artifactId></dependency>
    <dependency><groupId>org.opendaylight.openflowplugin</groupId><artifactId>openflowplugin-extension-api</artifactId></dependency>
    <dependency><groupId>org.opendaylight.openflowplugin.model</groupId><artifactId>model-flow-service</artifactId></dependency>
    <dependency><groupId>org.opendaylight.openflowplugin.openflowjava</groupId><artifactId>openflow-protocol-api</artifactId></dependency>
    <dependency><groupId>org.opendaylight.openflowplugin.openflowjava</groupId><artifactId>openflow-protocol-spi</artifactId></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.framework</artifactId><scope>provided</scope></dependency>
    <dependency><groupId>org.opendaylight.openflowplugin</groupId><artifactId>openflowplugin-impl</artifactId><scope>test</scope></dependency>
    <dependency><groupId>org.opendaylight.openflowplugin.openflowjava</groupId><artifactId>openflow-protocol-impl</artifactId><scope>test</scope></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId><scope>test</scope></dependency>
  </dependencies>
</project>
