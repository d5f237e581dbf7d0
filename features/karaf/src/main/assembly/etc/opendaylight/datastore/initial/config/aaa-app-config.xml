<!-- The realm is empty, so nobody can log in until Oko's access control has put its own in place. -->
<shiro-configuration xmlns="urn:opendaylight:aaa:app:config">
  <main><pair-key>nobody</pair-key><pair-value>org.apache.shiro.realm.SimpleAccountRealm</pair-value></main>
  <main><pair-key>securityManager.realms</pair-key><pair-value>$nobody</pair-value></main>
  <main><pair-key>authcBasic.applicationName</pair-key><pair-value>Oko</pair-value></main>
  <!-- RESTCONF keys may hold these characters. -->
  <main><pair-key>invalidRequest.blockSemicolon</pair-key><pair-value>false</pair-value></main>
  <main><pair-key>invalidRequest.blockEncodedForwardSlash</pair-key><pair-value>false</pair-value></main>
  <main><pair-key>invalidRequest.blockEncodedPeriod</pair-key><pair-value>false</pair-value></main>
  <main><pair-key>invalidRequest.blockNonAscii</pair-key><pair-value>false</pair-value></main>
  <urls><pair-key>/**</pair-key><pair-value>noSessionCreation, authcBasic</pair-value></urls>
</shiro-configuration>
