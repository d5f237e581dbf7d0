package org.oko.tenants.views;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.oko.app.Json;
import org.oko.app.Leaves;
import org.oko.packet.IpPrefix;
import org.oko.tenants.model.Holding;
import org.oko.tenants.model.Tenant;
import org.oko.tenants.model.Tenants;

/** Acme has had 10.0.1.0/24 since second 100, and 10.0.3.0/24 since second 200. */
class ViewsTest {
    private static final IpPrefix FIRST = IpPrefix.parse("10.0.1.0/24");
    private static final IpPrefix SECOND = IpPrefix.parse("10.0.3.0/24");
    private static final Search ALL = new Search("acme", null, null, 100);

    private final Map<String, View.Source> apps = new HashMap<>();
    private List<IpPrefix> configured = List.of(FIRST, SECOND);
    private boolean silent;
    private final Views views = new Views(name -> Optional.ofNullable(apps.get(name)), this::config, tenant -> silent);

    /** An app whose config and state are the same tree. */
    private record Canned(Leaves tree, UnaryOperator<Leaves> answer) implements View.Source {
        @Override
        public Leaves ask(String rpc, Leaves input) {
            return answer.apply(input);
        }

        @Override
        public Leaves config(String container, String... children) {
            return tree;
        }

        @Override
        public Leaves state(String container) {
            return tree;
        }
    }

    @Test
    void anAttackHasFiguresOnlyWhereItsServiceIsAllTheTenants() {
        antiDdos(List.of(attack("own", 150, "10.0.1.5"), attack("both", 250, "10.0.2.5", "10.0.3.5"),
            attack("both", 240, "10.0.3.6"), attack("both", 230, "10.0.2.5"), attack("both", 199, "10.0.3.7"),
            attack("own", 99, "10.0.1.5"), attack("own", 140, "10.0.1.5", "10.0.2.5")));
        Leaves answer = views.attacks(ALL);
        assertThat(answer.rows("attack")).map(row -> row.texts("address") + " " + row.texts("vector") + " "
                + row.text("peak-rate") + row.text("shared"))
            .containsExactly("[10.0.3.5] [] true", "[10.0.3.6] [] true", "[10.0.1.5] [SYN flood] 7",
                "[10.0.1.5] [] true");
        assertThat(answer.toString()).doesNotContain("10.0.2.", "own\"", "both", "openflow");
        assertThat(answer.text("note")).isEqualTo("10.0.3.0/24 is watched together with other addresses, so a flood "
            + "that is spread over many may be missing.");
    }

    @Test
    void anOutboundFloodIsItsSendersAndNotItsVictims() {
        antiDdos(Stream.of(List.of("10.0.2.5", "10.0.3.5"), List.of("10.0.3.6", "10.0.2.6"))
            .map(ends -> attack("both", 300, ends.get(1)).with("direction", "outbound")
                .with("top-source", List.of(Leaves.of("value", ends.get(0))))).toList());
        assertThat(views.attacks(ALL).rows("attack")).map(row -> row.texts("address"))
            .containsExactly(List.of("10.0.3.6"));
    }

    @Test
    void anyNumberOfANeighboursAttacksChangesNothingInTheAnswer() {
        List<Leaves> attacks = new ArrayList<>(List.of(attack("both", 250, "10.0.3.5")));
        antiDdos(attacks);
        Leaves before = views.attacks(ALL);
        for (int second = 300; second < 2800; second++) {
            attacks.addFirst(attack("both", second, "10.0.2.5"));
        }
        assertThat(views.attacks(ALL)).isEqualTo(before);
        assertThat(before.rows("attack")).hasSize(1);
    }

    @Test
    void denialsAreTheNewestThatHadAnEndAtTheTenantEachOnce() {
        Random random = new Random(Long.getLong("oko.seed", 1));
        for (int round = 0; round < 200; round++) {
            List<Leaves> log = new ArrayList<>();
            List<String> own = new ArrayList<>();
            for (int second = 260; second > 60; second -= 1 + random.nextInt(30)) {
                List<Integer> nets = random.ints(2, 1, 5).boxed().toList();
                log.add(Leaves.of("time", at(second)).with("source", "10.0." + nets.get(0) + ".1")
                    .with("destination", "10.0." + nets.get(1) + ".2").with("rule", "secret").with("zone", "secret"));
                if (nets.contains(1) && second >= 100 || nets.contains(3) && second >= 200) {
                    own.add(at(second).toString());
                }
            }
            apps.put("firewall", new Canned(leaves("{'switch':[{'id':'openflow:1','policy':'secret'}]}"), input ->
                Leaves.of("denial", log.stream()
                    .filter(row -> !View.time(row, "time").isBefore(View.time(input, "since"))
                        && Stream.of("source", "destination").map(end -> IpPrefix.parse(row.text(end)))
                            .anyMatch(IpPrefix.parse(input.text("address"))::contains))
                    .limit(input.number("limit")).toList())));
            int limit = 1 + random.nextInt(8);
            Leaves answer = views.denials(new Search("acme", null, null, limit));
            assertThat(answer.rows("denial")).map(row -> row.text("time"))
                .isEqualTo(own.stream().limit(limit).toList());
            assertThat(answer.has("note")).isEqualTo(own.size() > limit);
            assertThat(answer.toString()).doesNotContain("secret");
        }
    }

    @Test
    void aConnectionThatBeganUnderAnEarlierOwnerOrAtALostPrefixIsNotShown() {
        apps.put("dapper", new Canned(leaves("{'switch':[{'id':'openflow:1','status':'active'}]}"), input ->
            Leaves.of("flow", Stream.of(250, 150).map(second -> Leaves.of("first-seen", at(second))
                .with("src", "10.0.3.5").with("dst", "10.0.2.5").with("where", "secret")).toList())));
        assertThat(views.slowConnections(ALL)).isEqualTo(
            leaves("{'connection':[{'first-seen':'1970-01-01T00:04:10Z','src':'10.0.3.5','dst':'10.0.2.5'}]}"));
        configured = List.of(FIRST);
        assertThat(views.slowConnections(ALL).rows("connection")).isEmpty();
    }

    @Test
    void aConnectionThatNeverOpenedIsListedAndOnlyOnceIfItIsSlowToo() {
        String flow = "{'first-seen':'1970-01-01T00:04:10Z','src':'10.0.1.5','dst':'192.0.2.1','dport':%d}";
        configured = List.of(FIRST);
        apps.put("dapper", new Canned(new Leaves(), input -> leaves("{'flow':[" + flow.formatted(80) + ","
            + flow.formatted(input.has("unopened-only") ? 23 : 443) + "]}")));
        assertThat(views.slowConnections(ALL).rows("connection")).map(row -> row.number("dport"))
            .containsExactlyInAnyOrder(80L, 443L, 23L);
    }

    @Test
    void theNoteSaysWhatIsOffOrSilentInWordsThatNameNothingOfTheOperators() {
        assertThat(views.denials(ALL).text("note")).contains("firewall is not running");
        Stream.of("firewall", "dapper").forEach(name -> apps.put(name, new Canned(new Leaves(), input ->
            leaves("{'silent-node':['secret'],'incomplete':'secret','not-recorded':[{}]}"))));
        apps.put("anti-ddos", new Canned(leaves("{'service':[{'name':'secret','prefix':['10.0.1.0/25']}]}"),
            input -> new Leaves()));
        apps.put("admin", new Canned(leaves("{'bypass':[{'stage':'firewall'}],'exemption':[{'prefix':'10.0.1.9',"
            + "'stage':['dapper']},{'prefix':'10.0.2.0/24'}]}"), input -> input));
        silent = true;
        assertThat(views.denials(ALL).text("note")).contains("on none", "did not answer", "skip the stage firewall")
            .doesNotContain("secret");
        assertThat(views.slowConnections(ALL).text("note"))
            .contains("on none", "did not answer", "no record", "skip the stage dapper").doesNotContain("secret");
        assertThat(views.attacks(ALL).text("note"))
            .contains("Only a part of 10.0.1.0/24", "10.0.3.0/24 is not watched", "did not answer")
            .doesNotContain("secret", "skip");
        configured = List.of();
        assertThat(views.attacks(ALL).text("note")).contains("has no prefix");
    }

    @Test
    void anotherAppsRefusalIsNotPassedOnAsTheTenantsMistake() {
        apps.put("firewall", new Canned(new Leaves(), input -> {
            throw new IllegalArgumentException("secret");
        }));
        assertThatThrownBy(() -> views.denials(ALL)).isInstanceOf(IllegalStateException.class);
    }

    private Tenants config() {
        return new Tenants(true, List.of(),
            List.of(new Tenant("acme", configured, List.of(), List.of(), List.of(), true, null)),
            List.of(Holding.empty("acme").owning(List.of(FIRST), at(100)).owning(List.of(FIRST, SECOND), at(200))));
    }

    private void antiDdos(List<Leaves> attacks) {
        apps.put("anti-ddos", new Canned(leaves("{'service':[{'name':'own','prefix':['10.0.1.0/25','10.0.1.128/25']},"
            + "{'name':'both','prefix':['10.0.2.0/23']}]}"), input -> Leaves.of("total", attacks.size()).with("attack",
                attacks.stream().skip(input.number("offset")).limit(input.number("limit")).toList())));
    }

    private static Leaves attack(String service, int start, String... victims) {
        return leaves("{'direction':'inbound','peak-rate':7,'vector':[{'name':'SYN flood'}],'switch':['openflow:9']}")
            .with("id", service + start + victims[0]).with("service", service).with("start", at(start))
            .with("victim", List.of(victims));
    }

    private static Instant at(int second) {
        return Instant.ofEpochSecond(second);
    }

    private static Leaves leaves(String json) {
        return Json.YANG.read(json.replace('\'', '"').getBytes(StandardCharsets.UTF_8), Leaves.class);
    }
}
