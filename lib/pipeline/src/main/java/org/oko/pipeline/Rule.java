package org.oko.pipeline;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;

/**
 * One rule of a stage. It applies if its match holds and its program, if it has one, returns exactly 1; otherwise
 * lookup goes on at lower priorities.
 *
 * <pre>Rule.named("syn-flood").priority(200).match(syns).program("filter").drop()</pre>
 *
 * @param name a tag for counters and packet-ins; rules may share one, and their counters are then summed
 * @param table relative to the stage, from 0
 * @param priority from 1 to {@link #MAX_PRIORITY}, highest first
 * @param instance the name of a {@link ProgramInstance} of the same stage
 * @param expiry when the switch removes the rule by itself
 */
public record Rule(String name, int table, int priority, Match match, @Nullable String instance,
        List<Action> actions, Next next, @Nullable Instant expiry) {
    /** Leaves the plugin two switch priorities for each of ours, and some above them for emergencies. */
    public static final int MAX_PRIORITY = 30_000;

    public Rule {
        Objects.requireNonNull(name);
        Objects.requireNonNull(match);
        Objects.requireNonNull(next);
        actions = List.copyOf(actions);
        if (table < 0 || table >= Stage.TABLES) {
            throw refuse(name, "is in table " + table + ", but a stage has tables 0 to " + (Stage.TABLES - 1));
        }
        if (priority < 1 || priority > MAX_PRIORITY) {
            throw refuse(name, "has priority " + priority + ", outside 1 to " + MAX_PRIORITY);
        }
        if (next instanceof Next.Goto(int target) && (target <= table || target >= Stage.TABLES)) {
            throw refuse(name, "goes from table " + table + " to " + target + ", which is no later table of its stage");
        }
        if (instance == null && actions.stream().anyMatch(Action.SendMaps.class::isInstance)) {
            throw refuse(name, "sends maps, but has no program");
        }
    }

    private static IllegalArgumentException refuse(String name, String why) {
        return new IllegalArgumentException("Rule '" + name + "' " + why);
    }

    public static Builder named(String name) {
        return new Builder(name);
    }

    /** Starts in table 0 at priority 100, matching everything. Ends with where the packet goes next. */
    public static final class Builder {
        private final String name;
        private final List<Action> actions = new ArrayList<>();
        private int table;
        private int priority = 100;
        private Match match = Match.ANY;
        private @Nullable String instance;
        private @Nullable Instant expiry;

        private Builder(String name) {
            this.name = name;
        }

        public Builder table(int value) {
            table = value;
            return this;
        }

        public Builder priority(int value) {
            priority = value;
            return this;
        }

        public Builder match(Match value) {
            match = value;
            return this;
        }

        public Builder program(@Nullable String instanceName) {
            instance = instanceName;
            return this;
        }

        public Builder expiry(@Nullable Instant value) {
            expiry = value;
            return this;
        }

        public Builder action(Action action) {
            actions.add(action);
            return this;
        }

        public Builder output(int port) {
            return action(new Action.Output(port));
        }

        public Builder toController(int maxLength) {
            return action(new Action.Controller(maxLength));
        }

        public Builder sendMaps(String... maps) {
            return action(new Action.SendMaps(List.of(maps)));
        }

        public Builder writeMetadata(long value, long mask) {
            return action(new Action.WriteMetadata(value, mask));
        }

        public Rule drop() {
            return then(Next.DROP);
        }

        public Rule pass() {
            return then(Next.PASS);
        }

        public Rule goTo(int laterTable) {
            return then(new Next.Goto(laterTable));
        }

        public Rule then(Next next) {
            return new Rule(name, table, priority, match, instance, actions, next, expiry);
        }
    }
}
