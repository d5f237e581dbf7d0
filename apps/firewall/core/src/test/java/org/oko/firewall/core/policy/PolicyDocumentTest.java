package org.oko.firewall.core.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.oko.firewall.core.Policies.accept;
import static org.oko.firewall.core.Policies.document;
import static org.oko.firewall.core.Policies.drop;
import static org.oko.firewall.core.Policies.hosts;
import static org.oko.firewall.core.Policies.sets;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.firewall.core.Policies;

class PolicyDocumentTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'tcp': {'destination-prot': {}}                               | unknown member 'destination-prot'
        'tcp': {'destination-port': {'port': 65536}}                  | port: expected a number from 0 to 65535
        'tcp': {'destination-port': 80}                               | destination-port: expected an object, not 80
        'tcp': {'source-port': {'lower-port': 9, 'upper-port': 8}}    | a range needs lower-port
        'tcp': {'source-port': {'operator': 'lte'}}                   | an operator needs a port
        'tcp': {}, 'udp': {}                                          | give only one of tcp and udp
        'tcp': null                                                   | expected an object, not null
        'ipv4': {}, 'ipv6': {}                                        | give ipv4 or ipv6
        'ipv4': {'protocol': 17}, 'tcp': {}                           | protocol 17 contradicts tcp
        'ipv4': {'source-ipv4-network': '10.0.0.300/8'}               | '10.0.0.300' is not an IPv4 or IPv6 address
        'ipv4': {'source-ipv4-network': 'fd00::/8'}                   | is of the other IP version
        'ipv6': {'protocol': 44}                                      | is an IPv6 extension header
        'icmp': {'type': 8}                                           | types and codes differ
        'source-set': 'nobody'                                        | there is no address-set 'nobody'
        'source-set': 'a', 'source-shared-set': 'a'                   | give source-set or source-shared-set
        'source-shared-set': 'a', 'ipv6': {'source-ipv6-network': '::1'} | or source-ipv6-network, not both
        'destination-shared-set': ''                                  | a name has 1 to 64
        'zone': 'nowhere'                                             | there is no zone 'nowhere'
        'tcp': {'source-port': {'ports': []}}                         | 'ports' is empty
        'tcp': {'source-port': {'ports': ['90-80']}}                  | a rising range such as 8000-8099, not '90-80'
        'tcp': {'source-port': {'ports': [65536]}}                    | expected a port up to 65535
        'tcp': {'source-port': {'ports': [1], 'operator': 'neq'}}     | ports needs nothing beside it
        'udp': {'source-port': {'port-set': 'none'}}                  | there is no port-set 'none'
        'tcp': {'flags': 'syn,ack'}                                   | with spaces between, not 'syn,ack'
        'tcp': {'flags': 'syn', 'flags-clear': 'ack syn'}             | in both flags and flags-clear
        'udp': {'flags': 'syn'}                                       | unknown member 'flags'
        'ipv4': {'ttl': 1, 'max-ttl': 5}                              | give ttl or its bounds
        'ipv6': {'min-length': 9, 'max-length': 8}                    | min-length is above max-length
        'ipv6': {'dscp': 64}                                          | from 0 to 63
        """)
    void aBadRuleIsRefusedWithItsNameAndTheCause(String matches, String cause) {
        assertThatIllegalArgumentException().isThrownBy(() -> document("", accept("culprit", matches)))
            .withMessageStartingWith("Policy 'test': rule 'culprit'").withMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'mode': 'off'                                                              | must be enforce or log-only
        'switch': ['eth0']                                                         | a name such as openflow:1
        'switch': '*'                                                              | 'switch' must be a list
        'link': {'ethertype': [33024]}                                             | carries IP
        'zone': [{'name': 'a'}]                                                    | needs a vlan or an ingress-port
        'zone': [{'name': 'a', 'vlan': [1]}, {'name': 'b', 'ingress-port': [1]}]   | in this zone and in 'a'
        'zone': [{'name': 'default', 'vlan': [1]}]                                 | in no other zone
        'address-set': [{'name': 'a'}, {'name': 'a'}]                              | are named 'a'
        'address-set': [{'name': '(a)'}]                                           | does not start with '('
        'tracking': {'timeouts': {'udp': 0}}                                       | from 1 to 604800
        'mode': 'enforce', 'MODE': 'log-only'                                      | is given twice
        'mode': 'enforce', 'mode': 'log-only'                                      | Duplicate field 'mode'
        'mode': [[[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]]]                           | nesting depth
        'mode' 'enforce'                                                           | not JSON at line 1, column
        """)
    void badSettingsAreRefusedWithTheCause(String members, String cause) {
        assertThatIllegalArgumentException().isThrownBy(() -> document(members)).withMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'mode': 'off'                                       |                      | mode
        'address-set': [{'name': 's', 'prefix': ['ten']}]   |                      | address-set/s/prefix/ten
        'zone': [{'name': 'z'}]                             |                      | zone/z
        'mode': 'enforce'                                   | 'tcp': {'prot': 1}   | aces/ace/web/matches/tcp/prot
        'mode': 'enforce'                                   | 'source-set': 'none' | aces/ace/web/matches/source-set
        """)
    void aMistakeCarriesItsPath(String members, String matches, String path) {
        assertThatExceptionOfType(PolicyException.class)
            .isThrownBy(() -> document(members, accept("web", matches == null ? "" : matches)))
            .satisfies(mistake -> assertThat(String.join("/", mistake.path())).isEqualTo(path));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        'drop', 'limit': {'rate': 1}                                         | only a rule that accepts
        'reject', 'untracked': true                                          | only a rule that accepts
        'accept', 'untracked': true, 'limit-per-source': {'connections': 1}  | no connections to limit
        'accept', 'limit': {'burst': 5}                                      | need a rate
        'accept', 'limit': {'rate': 0}                                       | from 1 to 1000000
        'accept', 'limit': {'rate': 1, 'per': 'day'}                         | second or minute or hour
        'accept', 'logging': true                                            | log-none or log-syslog
        """)
    void badActionsAreRefusedWithTheRulesNameAndTheCause(String actions, String cause) {
        assertThatIllegalArgumentException().isThrownBy(() -> document("", Policies.rule("culprit", "", actions)))
            .withMessageStartingWith("Policy 'test': rule 'culprit'").withMessageContaining(cause);
    }

    @Test
    void listsAndSetsOfPortsAreMergedIntoRanges() {
        Policy policy = Policies.policy("'port-set': [{'name': 'web', 'ports': [443, '8000-8099', 80, '8050 - 8100']}]",
            accept("web", "'ipv4': {}, 'tcp': {'destination-port': {'port-set': 'web'}}"),
            accept("some", "'ipv4': {}, 'tcp': {'destination-port': {'ports': [8100, '443', 8099]}}"));
        assertThat(policy.aces().getFirst().boxes()).extracting(Box::second)
            .containsExactly(Range.of(80), Range.of(443), new Range(8000, 8100));
        assertThat(Shadows.in(policy)).containsExactly(new Shadows.Shadow("some", List.of("web")));
    }

    @Test
    void listsOfPortsThatMultiplyTooFarAreRefusedBeforeTheyDo() {
        String odd = IntStream.range(0, 30_000).mapToObj(n -> "" + (2 * n + 1)).collect(Collectors.joining(","));
        assertThatIllegalArgumentException().isThrownBy(() -> document("'port-set': [{'name': 'odd', 'ports': [" + odd
            + "]}]", accept("square", "'udp': {'source-port': {'port-set': 'odd'}, 'destination-port': "
            + "{'port-set': 'odd'}}"))).withMessageContainingAll("rule 'square'", "more than 100000");
    }

    @Test
    void aPrefixWithHostBitsIsTakenWithAWarning() {
        PolicyDocument document = document("'address-set': [{'name': 's', 'prefix': ['fd00::1/64', '10.0.0.0/8']}]",
            accept("web", "'ipv4': {'source-ipv4-network': '192.0.2.7/24'}"));
        assertThat(document.warnings()).containsExactly(
            new Warning(List.of("address-set", "s", "prefix", "fd00::1/64"),
                "address-set 's': fd00::1/64 has host bits set, and is read as fd00::/64"),
            new Warning(List.of("aces", "ace", "web", "matches", "ipv4", "source-ipv4-network"),
                "rule 'web', matches, ipv4: 192.0.2.7/24 has host bits set, and is read as 192.0.2.0/24"));
        assertThat(document.policy().aces().getFirst().boxes().getFirst().source()).hasToString("192.0.2.0/24");

        String many = IntStream.range(0, 50).mapToObj(net -> "'10.0." + net + ".1/24'")
            .collect(Collectors.joining(","));
        assertThat(document("'address-set': [{'name': 's', 'prefix': [" + many + "]}]").warnings()).hasSize(21).last()
            .extracting(Warning::text).isEqualTo("30 more warnings");
    }

    @Test
    void aTrackedRuleForFlagsThatNoSynHasGetsAWarning() {
        assertThat(document("", accept("syns", "'tcp': {'flags': 'syn ece', 'flags-clear': 'ack'}"),
            accept("established", "'tcp': {'flags': 'ack'}"), accept("rest", "'tcp': {'flags-clear': 'syn'}"))
            .warnings()).map(warning -> warning.path().get(2)).containsExactly("established", "rest");
    }

    @Test
    void aPolicyThatWouldExpandTooFarIsRefusedBeforeItDoesByTheRuleThatTakesTheMost() {
        List<String> aces = new ArrayList<>(IntStream.range(0, 8)
            .mapToObj(feed -> drop("feed" + feed, "'source-shared-set': 'bad'")).toList());
        aces.add(accept("square", "'source-set': 'many', 'destination-set': 'many'"));
        aces.add(accept("last", "'source-set': 'many'"));
        for (int hosts : List.of(316, 5000)) {
            assertThatExceptionOfType(PolicyException.class)
                .isThrownBy(() -> document(sets(hosts("many", hosts)), aces.toArray(String[]::new)))
                .withMessageContainingAll("rule 'square'", "more than 100000", "the most, " + hosts * hosts)
                .satisfies(mistake -> assertThat(mistake.path()).containsExactly("aces", "ace", "square"));
        }
    }

    @Test
    void portRangesAreBlamedLikeSets() {
        String wide = "{'lower-port': 1, 'upper-port': 65534}";
        String[] aces = IntStream.range(0, 2000).mapToObj(rule -> accept("r" + rule,
            "'tcp': {'destination-port': " + wide + (rule == 3 ? ", 'source-port': " + wide : "") + "}"))
            .toArray(String[]::new);
        assertThatIllegalArgumentException().isThrownBy(() -> document("", aces))
            .withMessageContainingAll("rule 'r3'", "the most, 1800");
    }

    @Test
    void aDiffOfLargeSetsListsTheFirstThousandPrefixesAndCountsTheRest() {
        PolicyDocument large = document(sets(hosts("s", 100_000)));
        assertThat(PolicyDiff.between(document(sets(hosts("s", 99_999))), large))
            .containsExactly("+ address-set=s/prefix: \"11.3.13.62\"");
        assertThat(PolicyDiff.between(large, document(sets(hosts("s", 10))))).hasSize(1001)
            .endsWith("- address-set=s/prefix: 98990 more");
        assertThat(PolicyDiff.between(document(""), large)).hasSize(1002)
            .startsWith("+ address-set=s/name: \"s\"").endsWith("+ address-set=s/prefix: 99000 more");
    }

    @Test
    void textAsEditorsSaveItGivesTheSamePolicy() {
        String clean = Policies.exampleText("web-server.json");
        String curled = clean.replaceAll("\"([^\"]*)\"", "\u201c$1\u201d");
        assertThat(List.of(("\ufeff" + clean.replace("\n", "\r\n")).getBytes(StandardCharsets.UTF_8),
            clean.getBytes(StandardCharsets.UTF_16), curled.getBytes(StandardCharsets.UTF_8),
            clean.replace("\"matches\"", "\"Matches\"").replace("  ", "\u00a0 ").getBytes(StandardCharsets.UTF_8),
            ("{\"oko-firewall:firewall\":" + clean + "}").getBytes(StandardCharsets.UTF_8)))
            .allSatisfy(bytes -> assertThat(PolicyDocument.parse(bytes).policy())
                .isEqualTo(Policies.example("web-server.json")));
    }

    @Test
    void twoPoliciesCannotClaimOneSwitchAndANameBeatsTheStar() {
        PolicyDocument all = PolicyDocument.parse("{\"name\": \"all\", \"switch\": [\"*\"]}");
        Assignments both = new Assignments(List.of(all, document("'switch': ['OpenFlow:01']")));
        assertThat(List.of("openflow:1", "openflow:2")).map(id -> both.of(id).orElseThrow().name())
            .containsExactly("test", "all");
        assertThatIllegalArgumentException().isThrownBy(() -> both.with(document("'switch': ['*']")))
            .withMessageContaining("'all' and 'test' both name the switch *");
    }

    @Test
    void aShadowedRuleNamesAllThatCoverIt() {
        assertThat(Shadows.in(Policies.policy("'address-set': [{'name': 'nobody'}]",
            drop("low", "'ipv4': {'source-ipv4-network': '10.0.0.0/25'}"),
            drop("high", "'ipv4': {'source-ipv4-network': '10.0.0.128/25'}"),
            accept("web", "'ipv4': {'source-ipv4-network': '10.0.0.0/24'}, 'tcp': {}"),
            accept("wider", "'ipv4': {'source-ipv4-network': '10.0.0.0/23'}"),
            accept("empty", "'source-set': 'nobody'"))))
            .containsExactly(new Shadows.Shadow("web", List.of("low", "high")), new Shadows.Shadow("empty", List.of()));
    }

    @Test
    void aDiffListsEachChangeOnce() {
        PolicyDocument from = document("'address-set': [{'name': 's', 'prefix': ['10.0.0.1', '10.0.0.2']}]",
            accept("a", ""), accept("b", ""), accept("c", "'tcp': {}"), accept("gone", ""), accept("d", ""));
        PolicyDocument to = document("'mode': 'log-only', 'address-set': [{'name': 's', 'prefix': ['10.0.0.2']}]",
            accept("d", ""), accept("a", ""), drop("b", ""), accept("c", "'udp': {}"));
        assertThat(PolicyDiff.between(from, to)).containsExactly(
            "- aces/ace: {\"actions\":{\"forwarding\":\"accept\"},\"matches\":{},\"name\":\"gone\"}",
            "~ aces/ace=d: now first", "~ aces/ace=b/actions/forwarding: \"accept\" -> \"drop\"",
            "- aces/ace=c/matches/tcp: {}", "+ aces/ace=c/matches/udp: {}", "- address-set=s/prefix: \"10.0.0.1\"",
            "+ mode: \"log-only\"");
        assertThat(PolicyDiff.between(to, to)).isEmpty();
    }
}
