package org.oko.plugin.admin.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.HostBits;
import org.oko.app.Parcel;
import org.oko.plugin.api.BulkId;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ConfigMistake;

/** Export and apply: between the stored config and what a folder holds. */
record ConfigFolders(App app, Trials trials) {
    private static final int LISTED_CHANGES = 10_000;
    private static final int AUDITED_CHANGES = 20;

    /** The input of {@code apply-config}. */
    record Order(String transfer, boolean dryRun, boolean exampleSecrets, @Nullable Long confirmWithin) {
    }

    /** Its output. */
    record Result(List<Mistake> mistake, int total, List<Difference.Change> change, List<String> note,
            @Nullable String confirmBy) {
        static Result refused(List<Mistake> mistakes, Set<String> secrets) {
            return new Result(mistakes.stream().map(mistake -> new Mistake(mistake.pointer(), mistake.line(),
                hide(secrets, mistake.message()))).toList(), 0, List.of(), List.of(), null);
        }
    }

    void export(Parcel.Writer parcel) throws IOException {
        Shape top = new Shape(app.models());
        FolderWriter.write(top, toFolder(top, Authorship.usersPart(top, top.fromStored(app.wholeConfig().read()))),
            parcel);
    }

    Result apply(Parcel parcel, Order order) throws IOException {
        Shape top = new Shape(app.models());
        ObjectNode stored = app.wholeConfig().read();
        ObjectNode before = Authorship.usersPart(top, top.fromStored(stored));
        FolderReader reader = new FolderReader(parcel, order.dryRun && order.exampleSecrets);
        ObjectNode given = reader.read(top, before);
        List<Mistake> mistakes = new ArrayList<>(reader.mistakes());
        List<String> notes = new ArrayList<>(reader.notes());
        ObjectNode wanted = mistakes.isEmpty() ? fromFolder(top, given, before, mistakes, notes) : given;
        if (!mistakes.isEmpty()) {
            return Result.refused(mistakes, reader.secrets());
        }

        ObjectNode after = Authorship.usersPart(top, wanted);
        List<String> changed = top.children().keySet().stream()
            .filter(name -> !before.path(name).equals(after.path(name))).toList();
        ObjectNode whole = top.toStored(wanted);
        Authorship.keepControllersPart(top, whole, stored);
        Optional<String> refusal = changed.isEmpty() ? Optional.empty() : refusal(whole);
        if (refusal.isPresent()) {
            return Result.refused(List.of(new Mistake(Culprit.find(top, whole, refusal.get(), this::refusal), 0,
                refusal.get().replaceFirst("^oko[\\w.-]*:[\\w.-]+: ", ""))), reader.secrets());
        }

        List<Difference.Change> changes = Difference.between(top, toFolder(top, before.deepCopy().retain(changed)),
            toFolder(top, after.deepCopy().retain(changed)), reader.secrets());
        HostBits.in(given).forEach(warning -> notes.add(hide(reader.secrets(), warning)));
        Authorship.overrides(top, whole, "").forEach(path -> notes.add(path + " was set by a command, and stays"));
        JsonNode running = stored.path(Trials.CONTAINER);
        String confirmBy = running.path("confirm-by").textValue();
        if (!order.dryRun && (!changed.isEmpty() || running.isObject())) {
            confirmBy = commit(top, parts(top, before, changed), parts(top, after, changed), running,
                order.confirmWithin);
            audit(changes, confirmBy);
            if (running.isObject() && confirmBy == null) {
                notes.add("the apply that was on trial is confirmed by this one");
            }
        }
        return new Result(List.of(), changes.size(), changes.stream().limit(LISTED_CHANGES).toList(),
            notes.stream().distinct().toList(), confirmBy);
    }

    /** Returns the time by which the change must be confirmed, if it must. */
    private @Nullable String commit(Shape top, ObjectNode before, ObjectNode after, JsonNode running,
            @Nullable Long confirmWithin) {
        List<String> changed = after.propertyStream().map(part -> part.getKey()).toList();
        Optional<ObjectNode> trial = Optional.ofNullable(confirmWithin).map(any -> trials.prepare(running, before));
        AtomicReference<String> confirmBy = new AtomicReference<>();
        app.wholeConfig().replace(current -> {
            if (!parts(top, Authorship.usersPart(top, top.fromStored(current)), changed).equals(before)
                    || !current.path(Trials.CONTAINER).path("fall-back").equals(running.path("fall-back"))) {
                throw new NoSuchElementException("the config was changed meanwhile, so nothing was applied: try again");
            }
            ObjectNode next = Authorship.replacing(top, current, after).without(Trials.CONTAINER);
            if (trial.isPresent() && confirmWithin != null) {
                confirmBy.set(Instant.now().plusSeconds(confirmWithin + 1).truncatedTo(ChronoUnit.SECONDS).toString());
                next.set(Trials.CONTAINER, trial.get().deepCopy().put("confirm-by", confirmBy.get()));
            }
            return next;
        });
        return confirmBy.get();
    }

    /** These containers in the stored form, with null for one that is absent. */
    private static ObjectNode parts(Shape top, ObjectNode config, List<String> names) {
        ObjectNode parts = JsonNodeFactory.instance.objectNode();
        names.forEach(name -> parts.set(name, config.get(name)));
        return top.toStored(parts);
    }

    private void audit(List<Difference.Change> changes, @Nullable String confirmBy) {
        app.audit().record("applied " + changes.size() + " changes"
            + (confirmBy == null ? "" : ", on trial until " + confirmBy) + changes.stream().limit(AUDITED_CHANGES)
                .map(change -> " " + change.path()).collect(Collectors.joining(",", changes.isEmpty() ? "" : ":", "")));
    }

    private Optional<String> refusal(ObjectNode config) {
        try {
            app.wholeConfig().check(config);
            return Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    /** Changes its argument. */
    private ObjectNode toFolder(Shape top, ObjectNode config) {
        config.forEachEntry((name, container) -> {
            if (container instanceof ObjectNode members) {
                app.folderFormOf(top.children().get(name).id()).ifPresent(form -> form.toFolder(members));
            }
        });
        return (ObjectNode) top.mapValues(config, (leaf, value) -> leaf.type().isBulkId()
            ? new BinaryNode(app.bulk().get(BulkId.parse(value.asText()).orElseThrow())) : value);
    }

    private ObjectNode fromFolder(Shape top, ObjectNode given, ObjectNode before, List<Mistake> mistakes,
            List<String> notes) {
        ObjectNode config = (ObjectNode) top.mapValues(given, (leaf, value) ->
            leaf.type().isBulkId() && value instanceof BinaryNode content
                ? TextNode.valueOf(app.bulk().put(content.binaryValue()).text()) : value);
        config.forEachEntry((name, container) -> {
            try {
                if (container instanceof ObjectNode members) {
                    app.folderFormOf(top.children().get(name).id())
                        .ifPresent(form -> form.fromFolder(members, before.path(name), notes::add));
                }
            } catch (ConfigMistake e) {
                mistakes.add(new Mistake("/" + name + e.pointer(), e.line(), e.getMessage()));
            } catch (IllegalArgumentException e) {
                mistakes.add(new Mistake("/" + name, 0, String.valueOf(e.getMessage())));
            }
        });
        return top.fromStored(config);
    }

    /** An app's check may quote what it refuses. */
    private static String hide(Set<String> secrets, String message) {
        return secrets.stream().filter(secret -> !secret.isBlank())
            .sorted(Comparator.comparingInt(String::length).reversed())
            .reduce(message, (text, secret) -> text.replace(secret, "(secret)"));
    }
}
