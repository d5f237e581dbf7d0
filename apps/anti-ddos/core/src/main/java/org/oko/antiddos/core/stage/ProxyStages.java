package org.oko.antiddos.core.stage;

import java.util.List;
import java.util.Map;
import org.oko.antiddos.core.model.Service;
import org.oko.packet.Headers;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Match;
import org.oko.pipeline.ProgramInstance;
import org.oko.pipeline.Rule;
import org.oko.pipeline.Stage;
import org.oko.pipeline.StageDefinition;
import org.oko.pipeline.StageSpec;

/**
 * The three stages of the SYN proxy. The challenge comes behind the firewall, so that only what the policy admits is
 * answered. The translations come first and last, so that every other stage sees the server's side of a connection.
 */
public record ProxyStages(StageSpec fromClient, StageSpec challenge, StageSpec toClient) {
    public static final StageDefinition FROM_CLIENT = definition("syn-proxy-in", Stage.ANTI_DDOS.order() / 2);
    public static final StageDefinition CHALLENGE = definition("challenge", Stage.FIREWALL.order() + 1);
    public static final StageDefinition TO_CLIENT = definition("syn-proxy-out", Stage.FORWARDING.order() - 1);
    /** The instance of {@link #TO_CLIENT} that has the maps of the connections. */
    public static final String TRANSLATOR = "to-client";

    private static final int ANSWER = 1;

    private static StageDefinition definition(String name, int order) {
        return StageDefinition.of(name, order, Stage.ANTI_DDOS.id().name()).neverSkipped();
    }

    /** Whether the service's packets are counted on both sides of the firewall. */
    static boolean counts(Service service) {
        return service.response().challenge();
    }

    /** The rule that counts a service's packets as they leave the anti-DDoS stage. */
    public static String left(String service) {
        return "left/" + service;
    }

    /** Behind the firewall, each of those packets that has come so far is counted by one of these three rules. */
    public static String cookies(String service) {
        return "cookies/" + service;
    }

    public static String truncated(String service) {
        return "truncated/" + service;
    }

    public static String arrived(String service) {
        return "arrived/" + service;
    }

    /**
     * A service that no longer challenges keeps its translations, for the connections that are open.
     *
     * @param seed two random numbers, of which a switch makes the key of its cookies
     * @param grouped whether the switch gets copies of other switches' connections
     */
    public static ProxyStages of(List<Service> services, List<Long> seed, boolean grouped) {
        Parts in = new Parts();
        Parts challenge = new Parts();
        Parts out = new Parts();
        for (Service service : services.stream().filter(one -> one.response().allVectors()).toList()) {
            for (IpPrefix prefix : service.prefixes()) {
                Match to = Match.ANY.destination(prefix);
                Match from = Match.ANY.source(prefix);
                in.add(in.running(translator(Program.FROM_CLIENT, "from-client", grouped))
                    .match(to.tcpFlags(0, Headers.SYN)).pass());
                in.add(in.running(translator(Program.CLIENT_ERRORS, "client-errors", grouped)).match(to.icmp()).pass());
                out.add(out.running(translator(Program.TO_CLIENT, TRANSLATOR, grouped)).match(from.tcp()).pass());
                // The program never matches, so a packet between two protected hosts is still classified.
                challenge.add(challenge.running(Program.LISTENING.sharing("listening")).priority(Rule.MAX_PRIORITY)
                    .match(from.tcpFlags(Headers.SYN | Headers.ACK, Headers.SYN | Headers.ACK | Headers.RST)).pass());
            }
        }
        if (services.stream().anyMatch(one -> one.response().allVectors())) {
            for (int place = 0; place < services.size(); place++) {
                addChallenges(challenge, services.get(place), Selectors.tag(place), seed);
            }
        }
        return new ProxyStages(in.spec(), challenge.spec(), out.spec());
    }

    private static void addChallenges(Parts parts, Service service, long tag, List<Long> seed) {
        Selectors.inbound(service).forEach(selector -> parts.add(Rule.named("classify").priority(selector.priority())
            .match(selector.match()).writeMetadata(tag, Selectors.SERVICE_MASK).goTo(ANSWER)));
        if (!service.response().allVectors()) {
            return;
        }
        Match ours = Match.ANY.metadata(tag, Selectors.SERVICE_MASK);
        parts.add(Program.COOKIES.sharing("cookies").withEntries("seed",
            List.of(Program.COOKIES.entry("seed", 0, Map.of("first", seed.getFirst(), "second", seed.getLast())))));
        parts.add(Program.TRUNCATE.sharing("truncate"));
        Selectors.protocols(service, ours, Match.TCP).forEach(tcp ->
            parts.add(Rule.named(cookies(service.name())).table(ANSWER).match(tcp.syn()).program("cookies").drop()));
        Selectors.protocols(service, ours, Match.UDP).forEach(udp ->
            parts.add(Rule.named(truncated(service.name())).table(ANSWER).match(udp).program("truncate").drop()));
        parts.add(Rule.named(arrived(service.name())).table(ANSWER).priority(1).match(ours).pass());
    }

    private static ProgramInstance translator(Program program, String name, boolean grouped) {
        return program.sharing(name).withEntries("grouped",
            grouped ? List.of(program.entry("grouped", 0, Map.of())) : List.of());
    }
}
