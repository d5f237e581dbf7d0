<?xml version="1.0" encoding="UTF-8"?>
<!-- It has no parent: copy this folder anywhere. docs/writing-an-app.md explains each part. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.example</groupId>
  <artifactId>blocklist</artifactId>
  <version>1.0.0</version>

  <properties>
    <oko.version>1.0.0</oko.version>
    <maven.compiler.release>21</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency><groupId>org.oko</groupId><artifactId>oko-plugin-host</artifactId><version>${oko.version}</version></dependency>
    <dependency><groupId>org.oko</groupId><artifactId>oko-compiler-core</artifactId><version>${oko.version}</version><scope>provided</scope></dependency>
    <dependency><groupId>org.osgi</groupId><artifactId>org.osgi.service.component.annotations</artifactId><version>1.5.1</version><scope>provided</scope></dependency>
  </dependencies>

  <build>
    <finalName>${project.artifactId}</finalName>
    <resources>
      <resource><directory>src/main/feature</directory><filtering>true</filtering><targetPath>${project.build.directory}</targetPath></resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.opendaylight.yangtools</groupId><artifactId>yang-maven-plugin</artifactId><version>14.0.17</version>
        <dependencies>
          <dependency><groupId>org.opendaylight.yangtools</groupId><artifactId>binding-codegen</artifactId><version>14.0.17</version></dependency>
        </dependencies>
        <executions><execution><goals><goal>generate-sources</goal></goals></execution></executions>
      </plugin>
      <!-- An up-to-date YANG plugin does not register its output, so each build starts afresh. -->
      <plugin>
        <artifactId>maven-clean-plugin</artifactId><version>3.5.0</version>
        <executions><execution><phase>initialize</phase><goals><goal>clean</goal></goals></execution></executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId><artifactId>exec-maven-plugin</artifactId><version>3.6.4</version>
        <executions>
          <execution>
            <phase>generate-resources</phase>
            <goals><goal>exec</goal></goals>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <classpathScope>compile</classpathScope>
              <arguments>
                <argument>-classpath</argument>
                <classpath/>
                <argument>org.oko.compiler.core.BuildPrograms</argument>
                <argument>${project.basedir}/src/main/bpf</argument>
                <argument>${project.build.outputDirectory}/bpf</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>biz.aQute.bnd</groupId><artifactId>bnd-maven-plugin</artifactId><version>7.1.0</version>
        <configuration>
          <bnd>
            -exportcontents: org.opendaylight.yang.*;-noimport:=true
            -noimportjava: true
            -dsannotations-options: norequirements
          </bnd>
        </configuration>
        <executions><execution><goals><goal>bnd-process</goal></goals></execution></executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId><version>3.4.2</version>
        <configuration>
          <archive><manifestFile>${project.build.outputDirectory}/META-INF/MANIFEST.MF</manifestFile></archive>
        </configuration>
      </plugin>
      <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
      <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.0</version></plugin>
      <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.5.3</version></plugin>
    </plugins>
  </build>
</project>
