package org.oko.sets;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.oko.app.HostBits;
import org.oko.app.Json;
import org.oko.packet.PrefixSet;
import org.oko.packet.list.AddressList;
import org.oko.plugin.host.SetDirectory;
import org.oko.sets.feed.Feeds;
import org.oko.sets.model.Ledger;
import org.oko.sets.model.SetConfig;
import org.oko.sets.model.SetState;
import org.oko.sets.model.SetState.Status;
import org.oko.sets.model.SetsConfig;
import org.slf4j.Logger;

/** Says how each set that is defined or in use stands on this node. For one thread. */
final class Rows {
    private final SetDirectory directory;
    private final Feeds feeds;
    private final Logger log;
    private Map<SetConfig, List<String>> hostBits = Map.of();

    Rows(SetDirectory directory, Feeds feeds, Logger log) {
        this.directory = directory;
        this.feeds = feeds;
        this.log = log;
    }

    /** Looks for host bits once for each definition. */
    void configure(SetsConfig config) {
        Map<SetConfig, List<String>> found = new HashMap<>();
        config.sets().forEach(set -> found.put(set, hostBits.containsKey(set) ? hostBits.get(set) : findHostBits(set)));
        hostBits = found;
    }

    List<SetState> all(SetsConfig config, Ledger ledger, Map<String, String> problems) {
        Map<String, List<String>> users = directory.users();
        Set<String> undefined = new TreeSet<>(users.keySet());
        List<SetState> rows = new ArrayList<>();
        for (SetConfig set : config.sets()) {
            undefined.remove(set.name());
            rows.add(defined(set, ledger.row(set.name()), Optional.ofNullable(problems.get(set.name())),
                users.getOrDefault(set.name(), List.of())));
        }
        undefined.forEach(name -> rows.add(undefined(name, users.get(name))));
        return rows;
    }

    private SetState defined(SetConfig set, Ledger.Row fed, Optional<String> problem, List<String> users) {
        Optional<PrefixSet> whole = directory.find(set.name());
        Optional<Feeds.Outcome> outcome = feeds.outcome(set.name());
        Optional<String> failure = outcome.filter(last -> !last.held()).map(Feeds.Outcome::error);
        boolean held = set.feed() != null && fed.held() != null;
        Optional<String> error = failure
            .or(() -> held ? Optional.of(Ledger.Row.holding(fed.heldBecause())) : problem);

        List<String> warnings = new ArrayList<>(hostBits.getOrDefault(set, List.of()));
        outcome.ifPresent(last -> last.warnings().forEach(warning -> warnings.add("feed: " + warning)));
        directory.findToBlock(set.name()).filter(rest -> !whole.equals(Optional.of(rest))).ifPresent(rest ->
            warnings.add((rest.isEmpty() ? "all" : "some") + " of its addresses are allowed, and no rule blocks them"));
        if (!users.isEmpty() && whole.filter(PrefixSet::isEmpty).isPresent()) {
            warnings.add("the set is in use, and empty");
        }
        Status status = whole.isEmpty() ? Status.MISSING : held && failure.isEmpty() ? Status.HELD
            : error.isPresent() ? Status.STALE : Status.READY;
        return new SetState(set.name(), status, whole.map(PrefixSet::size).orElse(null), set.origins(),
            outcome.map(Feeds.Outcome::lastRead).orElse(null), set.feed() == null ? null : fed.changed(),
            error.orElse(null), warnings, users);
    }

    private SetState undefined(String name, List<String> users) {
        Optional<PrefixSet> kept = directory.find(name);
        return new SetState(name, kept.isPresent() ? Status.DELETED : Status.MISSING,
            kept.map(PrefixSet::size).orElse(null), List.of(), null, null, kept.isPresent()
                ? "it was deleted while in use, and stays in force until its users let go or the controller restarts"
                : "it is not defined", List.of(), users);
    }

    private List<String> findHostBits(SetConfig set) {
        List<String> warnings = HostBits.in(
            Json.YANG.tree(Map.of("prefix", withLengths(set.prefix()), "never-block", withLengths(set.neverBlock()))));
        warnings.forEach(warning -> log.warn("Set {}, {}", set.name(), warning));
        return warnings;
    }

    /** The prefixes among the entries, each with a length in place of any netmask. */
    private static List<String> withLengths(List<String> entries) {
        return entries.stream().filter(entry -> entry.contains("/")).flatMap(entry ->
            AddressList.of(List.of(entry)).stream().limit(1)
                .map(prefix -> entry.replaceFirst("/ *\\d+\\..*", "/" + prefix.length()))).toList();
    }
}
