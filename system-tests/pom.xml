<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../pom.xml</relativePath></parent>
  <artifactId>oko-system-tests</artifactId>

  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-tools</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>com.tngtech.archunit</groupId><artifactId>archunit</artifactId><version>1.4.1</version><scope>test</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <runOrder>alphabetical</runOrder>
          <!-- A dozen short-lived controllers boot in half the time without the optimising compiler. -->
          <environmentVariables><OKO_JAVA_OPTS>-XX:TieredStopAtLevel=1</OKO_JAVA_OPTS></environmentVariables>
          <systemPropertyVariables>
            <oko.logs>${project.build.directory}/surefire-reports</oko.logs>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
