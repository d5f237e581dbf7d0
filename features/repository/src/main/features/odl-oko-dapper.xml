<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.6.0" name="odl-oko-dapper-${project.version}">
  <repository>mvn:org.oko/oko-features/${project.version}/xml/odl-oko-plugin</repository>
  <feature name="odl-oko-dapper" description="Oko :: Dapper TCP diagnostics" version="${project.version}">
    <feature>odl-oko-plugin</feature>
    <bundle>mvn:org.oko/oko-dapper-core/${project.version}</bundle>
    <bundle>mvn:org.oko/oko-dapper-odl/${project.version}</bundle>
  </feature>
</features>
