<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>org.oko</groupId><artifactId>oko-parent</artifactId><version>1.0.0</version><relativePath>../pom.xml</relativePath></parent>
  <artifactId>oko-switch</artifactId>

  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-cli</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-pipeline</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>net.java.dev.jna</groupId><artifactId>jna</artifactId></dependency>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-api</artifactId></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><scope>runtime</scope></dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>compile-datapath</id>
            <phase>process-classes</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <executable>clang</executable>
              <commandlineArgs>-O2 -target bpfel -mcpu=v3 -ffreestanding -fno-jump-tables -Wall -c src/main/c/datapath.c -o target/classes/org/oko/vswitch/kernel/sys/datapath.o</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- The lab depends on this module, so the tests compile the part of it that they need themselves. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <executions>
          <execution>
            <goals><goal>add-test-source</goal></goals>
            <configuration>
              <sources>
                <source>${oko.root}/lab/src/main/java/org/oko/bpf</source>
                <source>${oko.root}/lab/src/main/java/org/oko/vswitch</source>
              </sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
