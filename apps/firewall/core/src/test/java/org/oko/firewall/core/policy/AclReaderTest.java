package org.oko.firewall.core.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.oko.packet.PacketBuilder.udp;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.firewall.core.Wire;

class AclReaderTest {
    private static final String DNS = "'udp': {'destination-port': {'operator': 'eq', 'port': 53}}";

    private static String acl(String name, String type, String matches) {
        return """
            {'name': '%s', 'type': 'ietf-access-control-list:%s-acl-type', 'aces': {'ace': [
              {'name': 'one', 'matches': {%s}, 'actions': {'forwarding': 'ietf-access-control-list:accept'},
               'statistics': {'matched-packets': '7'}}]}}""".formatted(name, type, matches);
    }

    private static String acls(String... lists) {
        return ("{'ietf-access-control-list:acls': {'acl': [" + String.join(",", lists) + "]}}").replace('\'', '"');
    }

    private static PolicyDocument parse(String json) {
        return PolicyDocument.parse(json.replace('\'', '"'));
    }

    @Test
    void anAclIsThePolicyThatOneWouldWriteForIt() {
        String matches = "'ipv4': {'protocol': 17, 'destination-ipv4-network': '192.0.2.0/24'}, " + DNS;
        String expected = parse("{'name': 'edge', 'aces': {'ace': [{'name': 'one', 'matches': {" + matches
            + "}, 'actions': {'forwarding': 'accept'}}]}}").text();
        String list = acl("edge", "ipv4", matches);
        assertThat(parse(acls(list)).text()).isEqualTo(expected);
        assertThat(parse("{'ietf-access-control-list:acl': [" + list + "]}").text()).isEqualTo(expected);
        assertThat(parse("{'ietf-restconf:data': " + acls(list) + "}").text()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"ipv4, allow rule one, deny default-action", "ipv6, deny default-action, allow rule one",
        "mixed-eth-ipv4, allow rule one, deny default-action", "mixed-eth-ipv4-ipv6, allow rule one, allow rule one"})
    void anEntryWithoutAddressesOpensOnlyTheIpVersionOfItsAcl(String type, String v4, String v6) {
        Wire wire = new Wire(parse(acls(acl("edge", type, DNS))).policy());
        assertThat(wire.send(udp("10.0.0.1", 4000, "192.0.2.1", 53))).isEqualTo(v4);
        assertThat(wire.send(udp("fd00::1", 4000, "2001:db8::1", 53))).isEqualTo(v6);
    }

    @Test
    void twoAclsMakeOnePolicyOnlyIfNoPacketIsInBoth() {
        assertThat(parse(acls(acl("a", "ipv4", DNS), acl("b", "ipv6", ""))).policy().aces()).extracting(Ace::name)
            .containsExactly("ipv4/one", "ipv6/one");
        assertThatIllegalArgumentException().isThrownBy(() -> parse(acls(acl("a", "ipv4", ""), acl("b", "ipv4", ""))))
            .withMessageContaining("'a' and 'b'");
        assertThatIllegalArgumentException().isThrownBy(() -> parse(acls())).withMessageContaining("no acl");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        'eth': {'ethertype': 'ipv4'}       | 'eth' of RFC 8519 is not supported
        'ingress-interface': 'eth0'        | 'ingress-interface' of RFC 8519
        'ipv4': {'flags': 'more'}          | ipv4: 'flags' of RFC 8519
        'ipv4': {'ecn': 3}                 | 'ecn' of RFC 8519
        'tcp': {'window-size': 0}          | 'window-size' of RFC 8519
        'udp': {'length': 8}               | udp: 'length' of RFC 8519
        'icmp': {'rest-of-header': 'AAAA'} | 'rest-of-header' of RFC 8519
        'ipv6': {}                         | 'ipv6' contradicts the type
        'acme:time-range': 'night'         | unknown member 'time-range'
        'udp': {'source-port': {'por': 1}} | unknown member 'por'
        """)
    void whatCannotBeMatchedIsRefusedByName(String matches, String message) {
        assertThatIllegalArgumentException().isThrownBy(() -> parse(acls(acl("edge", "ipv4", matches))))
            .withMessageContaining("acl 'edge', ace 'one', matches").withMessageContaining(message);
    }

    @Test
    void soAreEthernetAclsAndAttachmentPoints() {
        assertThatIllegalArgumentException().isThrownBy(() -> parse(acls(acl("edge", "eth", ""))))
            .withMessageContaining("not \"ietf-access-control-list:eth-acl-type\"");
        assertThatIllegalArgumentException().isThrownBy(() -> parse("{'acls': {'attachment-points': {}}}"))
            .withMessageContaining("'attachment-points' of RFC 8519");
    }

    @Test
    void aPolicyWithoutRulesTakesThoseOfAnAcl() {
        String text = acls(acl("edge", "ipv4", DNS));
        PolicyDocument whole = parse("{'name': 'ours', 'switch': ['*']}").withRulesOf(text);
        assertThat(whole.policy().name()).isEqualTo("ours");
        assertThat(whole.policy().switches()).containsExactly("*");
        assertThat(whole.policy().aces()).extracting(Ace::name).containsExactly("one");
        assertThatIllegalArgumentException().isThrownBy(() -> whole.withRulesOf(text))
            .withMessageContaining("not both");
    }
}
