<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.6.0" name="odl-oko-anti-ddos-${project.version}">
  <repository>mvn:org.oko/oko-features/${project.version}/xml/odl-oko-plugin</repository>
  <feature name="odl-oko-anti-ddos" description="Oko :: Anti-DDoS" version="${project.version}">
    <feature>odl-oko-plugin</feature>
    <bundle>mvn:org.oko/oko-anti-ddos-core/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-anti-ddos-odl/${project.version}</bundle>
  </feature>
</features>
