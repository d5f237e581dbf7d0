package org.oko.deployments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.deployments.model.Config;

class RefusalsTest extends DeploymentsTestBase {
    private static final String RULE = "'rule':[{'name':'r'}]";

    @BeforeEach
    void load() {
        node.load("acl", Fixture.example("acl"));
    }

    private void assertRefused(String body, String cause) {
        Config before = node.app.config();
        assertThatIllegalArgumentException().isThrownBy(() -> node.deploy("{'name':'d','program':'acl'," + body + "}"))
            .withMessageContaining(cause);
        assertThat(node.app.config()).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        'match':{'tunnel':{'tunnel-id':5}}                                  | cannot match on tunnel/tunnel-id
        'match':{'tcp-source-port-mask':255}                                | cannot match on tcp-source-port-mask
        'match':{'tcp-source-port':1,'ip-match':{'ip-protocol':17}}         | ip_proto is matched twice
        'match':{'ipv4-source':'10.0.0.0/8','icmpv6-match':{'icmpv6-type':1}} | eth_type is matched twice
        'match':{'ip-match':{'ip-ecn':4}}                                   | 4 is no value of ip_ecn
        'match':{'in-port':'eth0'}                                          | 'eth0' is not a port
        'action':[{'order':0,'pop-vlan-action':{}}]                         | cannot do pop-vlan-action
        'action':[{'order':3}]                                              | action 3 is incomplete
        'action':[{'order':0,'send-maps-action':{'map':['nope']}}]          | nope
        'action':[{'order':0,'drop-action':{}}],'go-to-table':1             | both drops and goes to a table
        'table':8                                                           | tables 0 to 7
        'table':2,'go-to-table':2                                           | no later table
        'priority':0                                                        | priority 0
        'instance':'typo'                                                   | names the instance 'typo'
        'unfiltered':true,'instance':'main'                                 | is unfiltered
        """)
    void aBadRuleIsRefusedWithItsCause(String rule, String cause) {
        assertRefused("'rule':[{'name':'r'," + rule + "}]", cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        'parameter':[{'name':'speed','value':'1'}]                                    | speed
        'parameter':[{'name':'deny_by_default','value':'yes'}]                        | must be an integer
        'parameter':[{'name':'deny_by_default','value':'0x100000000'}]                | deny_by_default
        'map':[{'name':'nope'}]                                                       | nope
        'map':[{'name':'acl','entry':[{'key':'source=1.2.3','value':'decision=1'}]}]  | 1.2.3
        'map':[{'name':'acl','entry':[{'key':'port=1','value':'colour=red'}]}]        | no field 'colour'
        """)
    void aBadInstanceIsRefusedWithItsCause(String instance, String cause) {
        assertRefused(RULE + ",'instance':[{'name':'main'," + instance + "}]", cause);
    }

    @Test
    void twoSpellingsOfOneKeyAreRefused() {
        assertRefused(RULE + ",'instance':[{'name':'main','map':[{'name':'acl','entry':["
            + "{'key':'port=1','value':'packets=1'},{'key':'PORT = 1','value':'packets=2'}]}]}]", "given twice");
    }

    @Test
    void aDeploymentNeedsARuleAStoredVersionAndARealCanary() {
        assertRefused("'owner':'x'", "at least one rule");
        assertRefused(RULE + ",'version':2", "needs version 2 of program 'acl'");
        assertRefused(RULE + ",'canary':'openflow:4'", "the canary openflow:4");
    }

    @Test
    void rulesThatCouldRunOneInstanceTwiceOnAPacketAreRefused() {
        assertRefused("'rule':[{'name':'a'},{'name':'b','priority':5,'match':{'udp-source-port':1}}]",
            "could both run one instance");
    }

    @Test
    void deploymentsMayShareASlotOnlyOnDifferentSwitches() {
        node.deploy("{'name':'one','program':'acl','switch':['openflow:1']," + RULE + "}");
        node.deploy("{'name':'two','program':'acl','switch':['openflow:2']," + RULE + "}");
        assertRefused(RULE, "same table, priority and match");
    }

    @Test
    void moreRulesThanTheLimitAreRefused() {
        assertRefused(IntStream.rangeClosed(0, 1000).mapToObj("{'name':'r%d'}"::formatted)
            .collect(Collectors.joining(",", "'rule':[", "]")), "at most 1000 rules");
    }
}
