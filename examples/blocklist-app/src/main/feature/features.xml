<?xml version="1.0" encoding="UTF-8"?>
<features xmlns="http://karaf.apache.org/xmlns/features/v1.6.0" name="blocklist-${project.version}">
  <feature name="blocklist" description="Drops what listed addresses send" version="${project.version}">
    <feature>odl-oko-plugin</feature>
    <bundle>${project.baseUri}target/blocklist.jar</bundle>
  </feature>
</features>
