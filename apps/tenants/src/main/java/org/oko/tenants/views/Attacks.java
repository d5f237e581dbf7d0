package org.oko.tenants.views;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.oko.app.Leaves;
import org.oko.packet.IpPrefix;
import org.oko.tenants.model.Holding.Owned;

/**
 * The floods whose record names an address of the tenant's. A record is of a whole service, which may hold others'
 * addresses too, and then its vectors and figures may be of their traffic and are left out.
 */
final class Attacks implements View {
    private static final int PAGE = 1000;

    /** Anti-DDoS does not say whether every node has answered it. */
    private final BooleanSupplier nodeIsSilent;

    Attacks(BooleanSupplier nodeIsSilent) {
        this.nodeIsSilent = nodeIsSilent;
    }

    @Override
    public String app() {
        return "anti-ddos";
    }

    @Override
    public String list() {
        return "attack";
    }

    @Override
    public String timeLeaf() {
        return "start";
    }

    @Override
    public List<Leaves> rows(Source antiDdos, Scope scope, Set<String> notes) {
        List<Leaves> services = antiDdos.config("anti-ddos", "service").rows("service");
        scope.owned().forEach(owned -> coverage(owned.prefix(), services, scope, notes));
        if (nodeIsSilent.getAsBoolean()) {
            notes.add(SILENT_NODE);
        }
        Map<String, Leaves> rows = new HashMap<>();
        for (Owned owned : scope.searched()) {
            // To the end, or others' attacks on a shared service would push the tenant's out.
            long total = 1;
            for (long offset = 0; offset < total; offset += PAGE) {
                Leaves found = antiDdos.ask("list-attacks",
                    scope.input(owned, "from", "to").with("offset", offset).with("limit", PAGE));
                total = found.number("total");
                found.rows("attack").forEach(attack ->
                    shown(attack, services, scope).ifPresent(row -> rows.put(attack.text("id"), row)));
            }
        }
        return List.copyOf(rows.values());
    }

    private static Optional<Leaves> shown(Leaves attack, List<Leaves> services, Scope scope) {
        Instant start = View.time(attack, "start");
        List<String> named = attack.text("direction").equals("outbound")
            ? attack.rows("top-source").stream().map(source -> source.text("value")).toList() : attack.texts("victim");
        List<String> own = named.stream().filter(address -> scope.owns(address, start)).toList();
        boolean whole = own.size() == named.size() && services.stream()
            .anyMatch(service -> service.text("name").equals(attack.text("service"))
                && service.texts("prefix").stream().allMatch(prefix -> scope.owns(prefix, start)));
        Leaves row = View.only(attack, "direction", "start", "mitigated", "end").with("address", own);
        if (whole) {
            return Optional.of(row.and(View.only(attack, "peak-rate", "peak-bit-rate", "dropped"))
                .with("vector", attack.rows("vector").stream().map(vector -> vector.text("name")).toList()));
        }
        return own.isEmpty() ? Optional.empty() : Optional.of(row.with("shared", true));
    }

    private static void coverage(IpPrefix own, List<Leaves> services, Scope scope, Set<String> notes) {
        List<Leaves> watching = services.stream().filter(service -> prefixes(service).anyMatch(own::overlaps)).toList();
        if (watching.isEmpty()) {
            notes.add(own + " is not watched for attacks now.");
        } else if (!covered(own, watching.stream().flatMap(Attacks::prefixes).toList())) {
            notes.add("Only a part of " + own + " is watched for attacks now.");
        }
        if (watching.stream().flatMap(Attacks::prefixes).anyMatch(held -> !scope.owns(held.toString(), Instant.MAX))) {
            notes.add(own + " is watched together with other addresses, so a flood that is spread over many may be "
                + "missing.");
        }
    }

    /** Prefixes nest or are apart, so the outermost of those inside it cover it if their sizes add up to its own. */
    private static boolean covered(IpPrefix own, List<IpPrefix> held) {
        return held.stream().anyMatch(one -> one.contains(own)) || held.stream().distinct().filter(own::contains)
            .filter(one -> held.stream().noneMatch(other -> !other.equals(one) && other.contains(one)))
            .mapToDouble(one -> Math.scalb(1.0, own.length() - one.length())).sum() >= 1;
    }

    private static Stream<IpPrefix> prefixes(Leaves service) {
        return service.texts("prefix").stream().map(IpPrefix::parse);
    }
}
