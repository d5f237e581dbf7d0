<?xml version="1.0" encoding="UTF-8"?>
<FindBugsFilter>
  <!-- Generated from YANG. -->
  <Match><Package name="~org\.opendaylight\.yang\..*"/></Match>
  <!-- Frames, keys and values are shared on purpose: a defensive copy would allocate for each packet. -->
  <Match><Bug pattern="EI_EXPOSE_REP,EI_EXPOSE_REP2"/></Match>
  <!-- Constructors validate their arguments, and no class here has a finalizer. -->
  <Match><Bug pattern="CT_CONSTRUCTOR_THROW"/></Match>
  <!-- Generated C, JSON and CSV end their lines with \n on every platform. -->
  <Match><Bug pattern="VA_FORMAT_STRING_USES_NEWLINE"/></Match>
  <!-- It asks for doPrivileged, which Java 21 deprecates with the security manager. -->
  <Match><Class name="org.oko.tools.config.CheckCommand"/><Bug pattern="DP_CREATE_CLASSLOADER_INSIDE_DO_PRIVILEGED"/></Match>
</FindBugsFilter>
