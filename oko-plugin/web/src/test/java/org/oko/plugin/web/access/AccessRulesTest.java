package org.oko.plugin.web.access;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AccessRulesTest {
    @ParameterizedTest
    @CsvSource(textBlock = """
        GET, /rests/data/oko-firewall:firewall, true
        GET, /rests/data/oko-firewall%3Afirewall/policy=a.b, true
        GET, /oko/, true
        POST, /rests/operations/oko:list-programs, true
        POST, /rests/operations/oko-dapper:list-flows, true
        POST, /rests/operations/oko-dapper:track-address, false
        POST, /rests/operations/oko-dapper:list-flows/../oko-dapper:track-address, false
        POST, /rests/operations/sal-flow:get-flow, false
        PUT, /rests/operations/oko-dapper:list-flows, false
        DELETE, /rests/data/oko-firewall:firewall, false
        GET, /rests/data, false
        GET, /rests/data/aaa-encrypt-service-config:aaa-encrypt-service-config, false
        GET, /rests/data/oko-firewall:firewall/%2e%2E/aaa:authentication, false
        GET, /rests/data/oko-sets:sets-state/set=spam, true
        GET, /rests/data/oko-sets:sets, false
        GET, /rests/data/oko-sets%3A%73ets/set=spam, false
        GET, /rests/data/oko-events:events/sink=chat, false
        GET, /rests/data/oko-anti-ddos:anti-ddos, false
        GET, /rests/data/oko-anti-ddos:anti-ddos/, false
        GET, /rests/data/oko-anti-ddos:anti-ddos/webhook=pager/url, false
        GET, /rests/data/oko-anti-ddos:anti-ddos/%77ebhook=pager, false
        GET, /rests/data/oko-anti-ddos:anti-ddos/oko-anti-ddos:webhook=pager, false
        GET, /rests/data/oko-anti-ddos:anti-ddos/service=web, true
        GET, /rests/data/oko-anti-ddos:anti-ddos-state, true
        GET, /whoami/, true
        GET, /rests/data/oko-users:users, false
        GET, /rests/data/oko-%75sers:users, false
        GET, /rests/data/oko-bulk%3Abulk, false
        POST, /rests/operations/oko-users:list-users, false
        POST, /rests/operations/oko-tenant:get-usage, true
        POST, /rests/operations/oko-tenant:load-program, false
        GET, /oko/..;/auth/v1/users, false
        """)
    void theViewerOnlyReadsWhatHoldsNoSecret(String method, String path, boolean allowed) {
        assertThat(AccessRules.viewerMay(method, path)).isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
        GET, /oko/, , true
        HEAD, /oko/main.js, v=2, true
        GET, /whoami/, , true
        POST, /rests/operations/oko-tenant:load-program, , true
        POST, /rests/operations/oko-tenant:load-program, depth=1, false
        POST, /rests/operations/oko-tenant%3Aload-program, , false
        POST, /rests/operations/oko-tenant:load-program/, , false
        POST, /rests/operations/oko-tenant:x/../oko:list-programs, , false
        POST, /rests/operations/oko-tenant:x/yang-ext:mount/oko:list-programs, , false
        POST, /rests/operations/oko-tenants:list-tenants, , false
        POST, /oko/, , false
        GET, /rests/operations/oko-tenant:get-usage, , false
        OPTIONS, /rests/operations/oko-tenant:get-usage, , false
        GET, /rests/data/oko-tenant:tenants, , false
        GET, /oko/../metrics/, , false
        GET, /oko/.., , false
        """)
    void aTenantReachesOnlyTheDashboardAndItsRpcsInOneSpelling(String method, String path, String query,
            boolean allowed) {
        assertThat(AccessRules.tenantMay(method, path, query)).isEqualTo(allowed);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
        , , false
        same-origin, http://proxy.example, false
        same-site, http://127.0.0.1:8000, true
        cross-site, http://other.example, true
        , http://127.0.0.1:8181, false
        , http://127.0.0.1:8000, true
        , null, true
        """)
    void onlyAPageOfAnotherOriginIsCrossSite(String fetchSite, String origin, boolean crossSite) {
        assertThat(AccessRules.crossSite(fetchSite, origin, "127.0.0.1:8181")).isEqualTo(crossSite);
    }
}
