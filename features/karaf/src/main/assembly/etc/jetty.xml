<?xml version="1.0"?>
<!DOCTYPE Configure PUBLIC "-//Jetty//Configure//EN" "http://www.eclipse.org/jetty/configure_9_0.dtd">
<!-- No connector here: org.ops4j.pax.web.cfg says where the server listens. -->
<Configure id="Server" class="org.eclipse.jetty.server.Server"/>
