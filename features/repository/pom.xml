<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../../pom.xml</relativePath></parent>
  <artifactId>oko-features</artifactId>
  <packaging>pom</packaging>

  <!-- These only order the build: the feature files name their bundles. -->
  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-impl</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-events</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-deployments</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-sets</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-web</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-anti-ddos-odl</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-firewall-odl</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-dapper-odl</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-tenants</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-dashboard</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-compiler-client</artifactId><version>${project.version}</version><scope>provided</scope></dependency>
  </dependencies>

  <build>
    <resources>
      <resource><directory>src/main/features</directory><filtering>true</filtering></resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution><goals><goal>resources</goal></goals></execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <executions>
          <execution>
            <goals><goal>attach-artifact</goal></goals>
            <configuration>
              <artifacts>
                <artifact><file>${project.build.outputDirectory}/features.xml</file><type>xml</type><classifier>features</classifier></artifact>
                <artifact><file>${project.build.outputDirectory}/odl-oko-plugin.xml</file><type>xml</type><classifier>odl-oko-plugin</classifier></artifact>
                <artifact><file>${project.build.outputDirectory}/odl-oko-anti-ddos.xml</file><type>xml</type><classifier>odl-oko-anti-ddos</classifier></artifact>
                <artifact><file>${project.build.outputDirectory}/odl-oko-firewall.xml</file><type>xml</type><classifier>odl-oko-firewall</classifier></artifact>
                <artifact><file>${project.build.outputDirectory}/odl-oko-dapper.xml</file><type>xml</type><classifier>odl-oko-dapper</classifier></artifact>
                <artifact><file>${project.build.outputDirectory}/odl-oko-tenants.xml</file><type>xml</type><classifier>odl-oko-tenants</classifier></artifact>
                <artifact><file>${project.build.outputDirectory}/odl-oko-dashboard.xml</file><type>xml</type><classifier>odl-oko-dashboard</classifier></artifact>
              </artifacts>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
