<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.6.0" name="odl-oko-all-${project.version}">
  <repository>mvn:org.oko/oko-features/${project.version}/xml/odl-oko-anti-ddos</repository>
  <repository>mvn:org.oko/oko-features/${project.version}/xml/odl-oko-firewall</repository>
  <repository>mvn:org.oko/oko-features/${project.version}/xml/odl-oko-dapper</repository>
  <repository>mvn:org.oko/oko-features/${project.version}/xml/odl-oko-tenants</repository>
  <repository>mvn:org.oko/oko-features/${project.version}/xml/odl-oko-dashboard</repository>
  <feature name="odl-oko-all" description="Oko :: Plugin, apps and dashboard" version="${project.version}">
    <feature>odl-oko-anti-ddos</feature>
    <feature>odl-oko-firewall</feature>
    <feature>odl-oko-dapper</feature>
    <feature>odl-oko-tenants</feature>
    <feature>odl-oko-dashboard</feature>
  </feature>
</features>
