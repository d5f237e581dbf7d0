package org.oko.deployments;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.oko.pipeline.Action;
import org.oko.pipeline.Field;
import org.oko.pipeline.MaskedPort;
import org.oko.pipeline.Match;
import org.oko.pipeline.Next;
import org.oko.pipeline.Rule;
import org.oko.plugin.testkit.OfflineSwitch;

class RulesTest extends DeploymentsTestBase {
    private List<Rule> rules(String rule) {
        OfflineSwitch device = node.attach(1);
        node.load("all", MATCH_ALL);
        node.deploy("{'name':'d','program':'all','rule':[{'name':'r'," + rule + "}]}");
        return device.accepted.getLast().rules();
    }

    @Test
    void aFieldImpliesItsProtocols() {
        assertThat(rules("'match':{'ipv4-destination':'10.1.0.0/16','tcp-destination-port':80,'in-port':'openflow:1:3',"
            + "'tcp-flags-match':{'tcp-flags':2,'tcp-flags-mask':18}}")).extracting(Rule::match).containsExactly(
                Match.ANY.inPort(3).destination(new byte[] {10, 1, 0, 0}, 16).tcp().destinationPort(80).syn());
    }

    @Test
    void aMatchWithoutAnIpVersionCoversBoth() {
        assertThat(rules("'match':{'udp-source-port':1024,'udp-source-port-mask':64512}")).extracting(Rule::match)
            .containsExactly(Match.ANY.ipv4().udp().sourcePort(new MaskedPort(1024, 0xfc00)),
                Match.ANY.ipv6().udp().sourcePort(new MaskedPort(1024, 0xfc00)));
    }

    @Test
    void ethernetAndVlanFieldsAreRead() {
        assertThat(rules("'match':{'vlan-match':{'vlan-id':{'vlan-id':7},'vlan-pcp':5},'ethernet-match':"
            + "{'ethernet-source':{'address':'02:AB:00:00:00:00','mask':'ff:ff:00:00:00:00'}}}"))
            .extracting(Rule::match).containsExactly(
                Match.ANY.with(Field.ETH_SRC, 0x02ab00000000L, 0xffff00000000L).vlan(7).with(Field.VLAN_PCP, 5));
    }

    @Test
    void actionsKeepTheirOrderAndAnOutputEndsThePipeline() {
        Rule rule = rules("'action':[{'order':10,'output-action':{'output-node-connector':'2'}},"
            + "{'order':9,'output-action':{'output-node-connector':'controller','max-length':64}}]").getFirst();
        assertThat(rule.actions()).containsExactly(new Action.Controller(64), new Action.Output(2));
        assertThat(rule.next()).isEqualTo(Next.DROP);
    }

    @Test
    void aRuleThatOnlyReportsPassesThePacketOn() {
        assertThat(rules("'action':[{'order':0,'controller-action':{'max-length':64}}]").getFirst().next())
            .isEqualTo(Next.PASS);
    }
}
