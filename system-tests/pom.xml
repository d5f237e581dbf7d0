<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../pom.xml</relativePath></parent>
  <artifactId>oko-system-tests</artifactId>

  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-lab</artifactId><version>${project.version}</version></dependency>
    <!-- These two only order the build, so that the tests have the distribution, and the machine to themselves. -->
    <dependency>
      <groupId>org.oko</groupId><artifactId>oko-karaf</artifactId><version>${project.version}</version><type>pom</type><scope>test</scope>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-benchmarks</artifactId><version>${project.version}</version><scope>test</scope></dependency>
    <dependency><groupId>com.tngtech.archunit</groupId><artifactId>archunit</artifactId><version>1.4.1</version><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <runOrder>alphabetical</runOrder>
          <!-- A dozen short-lived controllers do not repay the work of the optimising compiler. -->
          <environmentVariables><OKO_JAVA_OPTS>-XX:TieredStopAtLevel=1</OKO_JAVA_OPTS></environmentVariables>
          <systemPropertyVariables>
            <oko.logs>${project.build.directory}/surefire-reports</oko.logs>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
