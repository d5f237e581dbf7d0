<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.opendaylight.odlparent</groupId><artifactId>karaf4-parent</artifactId><version>14.1.3</version><relativePath/></parent>
  <artifactId>oko-karaf</artifactId>
  <groupId>org.oko</groupId>
  <version>1.0.0</version>
  <packaging>pom</packaging>

  <properties>
    <karaf.archiveZip>false</karaf.archiveZip>
    <karaf.archiveTarGz>false</karaf.archiveTarGz>
  </properties>

  <dependencies>
    <dependency><groupId>org.apache.karaf.features</groupId><artifactId>framework</artifactId><type>kar</type></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-features</artifactId><version>${project.version}</version><type>xml</type><classifier>features</classifier><scope>runtime</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Assembling over an earlier assembly loses Bouncy Castle. -->
      <plugin>
        <artifactId>maven-clean-plugin</artifactId>
        <executions>
          <execution><id>always-clean</id><phase>validate</phase><goals><goal>clean</goal></goals></execution>
        </executions>
      </plugin>
      <!-- Our safe defaults go in last, over OpenDaylight's. -->
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <id>safe-defaults</id>
            <phase>package</phase>
            <goals><goal>copy-resources</goal></goals>
            <configuration>
              <outputDirectory>${project.build.directory}/assembly</outputDirectory>
              <overwrite>true</overwrite>
              <resources><resource><directory>src/main/assembly</directory></resource></resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
