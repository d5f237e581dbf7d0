<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.6.0" name="odl-oko-tenants-${project.version}">
  <repository>mvn:org.oko/oko-features/${project.version}/xml/odl-oko-plugin</repository>
  <feature name="odl-oko-tenants" description="Oko :: Tenants" version="${project.version}">
    <feature>odl-oko-plugin</feature>
    <bundle>mvn:org.oko/oko-tenants/${project.version}</bundle>
  </feature>
</features>
