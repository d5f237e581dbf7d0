<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../pom.xml</relativePath></parent>
  <artifactId>oko-system-tests</artifactId>

  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-lab</artifactId><version>${project.version}</version></dependency>
    <!-- It only orders the build, so that the tests have the machine to themselves. -->
    <dependency><groupId>org.oko</groupId><artifactId>oko-benchmarks</artifactId><version>${project.version}</version><scope>test</scope></dependency>
    <dependency><groupId>com.tngtech.archunit</groupId><artifactId>archunit</artifactId><version>1.4.1</version><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <runOrder>alphabetical</runOrder>
          <environmentVariables>
            <!-- A dozen short-lived controllers do not repay the work of the optimising compiler. -->
            <OKO_JAVA_OPTS>-XX:TieredStopAtLevel=1</OKO_JAVA_OPTS>
            <OKO_ADDRESS>127.0.${surefire.forkNumber}.1</OKO_ADDRESS>
          </environmentVariables>
          <systemPropertyVariables>
            <maven.home>${maven.home}</maven.home>
            <oko.repository>${settings.localRepository}</oko.repository>
            <oko.logs>${project.build.directory}/surefire-reports</oko.logs>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <!-- The tests mostly wait, so two run at a time, each with controllers on addresses of its own. -->
          <execution>
            <id>default-test</id>
            <configuration><forkCount>2</forkCount><excludedGroups>alone</excludedGroups></configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>distribution</id>
      <activation><property><name>!oko.quick</name></property></activation>
      <dependencies>
        <dependency>
          <groupId>org.oko</groupId><artifactId>oko-karaf</artifactId><version>${project.version}</version><type>pom</type><scope>test</scope>
          <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
        </dependency>
        <!-- "oko check" loads it by itself, so it is built first but is not on the class path. -->
        <dependency>
          <groupId>org.oko</groupId><artifactId>oko-check</artifactId><version>${project.version}</version><type>pom</type><scope>test</scope>
          <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <!-- These judge real connections by their timing, which a busy machine distorts. -->
              <execution>
                <id>alone</id>
                <goals><goal>test</goal></goals>
                <configuration><groups>alone</groups></configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>quick</id>
      <activation><property><name>oko.quick</name></property></activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <includes>
                <include>**/vswitch/*Test.java</include>
                <include>**/FirewallReplayTest.java</include>
                <include>**/TwoCpusTest.java</include>
              </includes>
              <excludes><exclude>**/OpenDaylightAcceptsUsTest.java</exclude></excludes>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
