<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.6.0" name="odl-oko-plugin-${project.version}">
  <repository>mvn:org.opendaylight.openflowplugin/odl-openflowplugin-southbound/0.20.1/xml/features</repository>
  <repository>mvn:org.opendaylight.openflowplugin/odl-openflowplugin-app-forwardingrules-manager/0.20.1/xml/features</repository>
  <repository>mvn:org.opendaylight.netconf/odl-restconf/9.0.1/xml/features</repository>
  <repository>mvn:org.opendaylight.netconf/odl-restconf-openapi/9.0.1/xml/features</repository>
  <repository>mvn:org.opendaylight.odlparent/odl-jackson-2/14.1.3/xml/features</repository>
  <feature name="odl-oko-plugin" description="Oko :: Plugin" version="${project.version}">
    <feature>odl-openflowplugin-southbound</feature>
    <feature>odl-openflowplugin-app-forwardingrules-manager</feature>
    <feature>odl-restconf</feature>
    <feature>odl-restconf-openapi</feature>
    <feature>odl-jackson-2</feature>
    <bundle>mvn:org.ow2.asm/asm/9.8</bundle>
    <bundle dependency="true">mvn:com.h2database/h2/2.3.232</bundle>
    <bundle dependency="true">mvn:org.apache.httpcomponents/httpcore-osgi/4.4.16</bundle>
    <bundle dependency="true">mvn:org.apache.httpcomponents/httpclient-osgi/4.5.14</bundle>
    <bundle>mvn:commons-codec/commons-codec/1.19.0</bundle>
    <bundle>mvn:commons-io/commons-io/2.20.0</bundle>
    <bundle>mvn:org.apache.commons/commons-lang3/3.18.0</bundle>
    <bundle>mvn:org.apache.commons/commons-compress/1.28.0</bundle>
    <bundle>mvn:org.tukaani/xz/1.12</bundle>
    <bundle>mvn:com.github.luben/zstd-jni/1.5.7-28</bundle>
    <bundle>mvn:org.oko/oko-bpf/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-packet/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-p0f/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-pipeline/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-app/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-compiler-client/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-plugin-api/${project.version}</bundle>
    <!-- It starts before MD-SAL, whose components keep the codec that they are given first. -->
    <bundle start-level="70">mvn:org.oko/oko-plugin-odl/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-plugin-openflow/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-plugin-impl/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-plugin-host/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-plugin-events/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-plugin-admin/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-sets/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-deployments/${project.version}</bundle>
    <!-- It starts before Jetty, to answer for the routes that are not there yet. -->
    <bundle start-level="29">mvn:org.oko/oko-plugin-web/${project.version}</bundle>
  </feature>
</features>
