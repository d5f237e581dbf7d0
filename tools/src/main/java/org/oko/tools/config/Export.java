package org.oko.tools.config;

import static org.oko.tools.config.ConfigFolder.ENV;
import static org.oko.tools.config.ConfigFolder.FILE;
import static org.oko.tools.config.ConfigFolder.SECRET_FILE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.oko.app.Parcel;
import org.oko.cli.FailedException;
import org.oko.tools.run.Folders;

/**
 * Brings a folder up to date with an export. Its own are the files that hold Oko's config, and the files under
 * {@code files/} that those refer to. It changes no other, and nothing at all if another is in the way.
 */
final class Export {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final Pattern CONTAINER = Pattern.compile("oko(-[\\w.-]+)?:[\\w.-]+");
    private static final Pattern EXPORTED_FILE = Pattern.compile("files/\\w[\\w.-]*/[\\w-][\\w.-]*");

    enum Action { WRITTEN, UNCHANGED, DELETED }

    private final Path folder;
    private final Parcel parcel;
    private final JsonNode keys;
    private final List<ConfigFile> oldFiles = new ArrayList<>();
    private final ConfigFolder old;
    private final Set<Path> own = new TreeSet<>();
    private final Map<Path, byte[]> planned = new TreeMap<>();
    private final SortedSet<String> variables = new TreeSet<>();

    Export(Path folder, Parcel parcel, Consumer<String> note) throws IOException {
        this.folder = folder.normalize();
        this.parcel = parcel;
        keys = parcel.json("keys.json");
        for (Path path : Files.isDirectory(folder) ? ConfigFolder.configFiles(folder) : List.<Path>of()) {
            readIfOwn(path.normalize()).ifPresentOrElse(oldFiles::add,
                () -> note.accept(path + " is not Oko's config. It stays, but apply will refuse it in this folder"));
        }
        old = new ConfigFolder(folder, oldFiles);
        for (ConfigFile file : oldFiles) {
            own.add(file.path());
            for (String reference : json(file).findValuesAsText(FILE)) {
                old.find(reference).filter(path -> path.startsWith(this.folder.resolve("files"))).ifPresent(own::add);
            }
        }
    }

    private static Optional<ConfigFile> readIfOwn(Path path) throws IOException {
        boolean namedAsOurs = String.valueOf(path.getFileName()).matches("oko[.-].*");
        try {
            return Optional.of(ConfigFile.read(path)).filter(file -> file.containers().isEmpty() ? namedAsOurs
                : file.containers().keySet().stream().allMatch(CONTAINER.asMatchPredicate()));
        } catch (Mistake.Found unreadable) {
            if (namedAsOurs) {
                throw unreadable;
            }
            return Optional.empty();
        }
    }

    /** The environment variables that the written files refer to. */
    SortedSet<String> variables() {
        return variables;
    }

    /** New files get this format. A container stays in the file that has it. */
    SortedMap<Path, Action> write(Format format) throws IOException {
        Map<Path, ObjectNode> configs = new HashMap<>();
        for (var container : parcel.json(Parcel.CONFIG).properties()) {
            String name = container.getKey();
            Optional<ConfigFile> file = old.fileOf(name);
            JsonNode before = file.map(has -> has.containers().get(name).json()).orElse(MissingNode.getInstance());
            Path path = file.map(ConfigFile::path)
                .orElse(folder.resolve(safe(name, CONTAINER).split(":")[0] + format.suffix()));
            configs.computeIfAbsent(path, any -> JSON.objectNode())
                .set(name, withReferences(container.getValue(), before, "/" + name));
        }
        if (configs.isEmpty()) {
            configs.put(folder.resolve("oko" + format.suffix()), JSON.objectNode());
        }
        for (var config : configs.entrySet()) {
            plan(config.getKey(), content(config.getKey(), config.getValue()));
            variables.addAll(config.getValue().findValuesAsText(ENV));
        }
        return carryOut();
    }

    /** A file that says the same already keeps its comments and its layout. */
    private byte[] content(Path path, ObjectNode config) throws IOException {
        if (oldFiles.stream().anyMatch(file -> file.path().equals(path) && json(file).equals(asText(config)))) {
            return Files.readAllBytes(path);
        }
        return (ConfigFile.isJson(path) ? Format.JSON : Format.YAML).write(config).getBytes(StandardCharsets.UTF_8);
    }

    /** Keeps the references that the folder has at the same places, and plans the files of the others. */
    private JsonNode withReferences(JsonNode now, JsonNode before, String path) throws IOException {
        if ((before.has(ENV) || before.has(SECRET_FILE)) && (now.isValueNode() || now.has(ENV))) {
            return before;
        }
        if (now.has(FILE) || now.isValueNode() && before.has(FILE)) {
            return file(now, before);
        }
        if (now instanceof ObjectNode members) {
            for (var member : List.copyOf(members.properties())) {
                members.set(member.getKey(),
                    withReferences(member.getValue(), before.path(member.getKey()), path + "/" + member.getKey()));
            }
        } else if (now instanceof ArrayNode entries && keys.has(path)) {
            Map<List<String>, JsonNode> known = new HashMap<>();
            before.forEach(entry -> known.put(key(entry, path), entry));
            for (JsonNode entry : entries) {
                withReferences(entry, known.getOrDefault(key(entry, path), MissingNode.getInstance()), path);
            }
        } else if (now instanceof ArrayNode values) {
            for (int index = 0; index < values.size(); index++) {
                if (values.get(index).isObject()) {
                    values.set(index, withReferences(values.get(index), before.path(index), path));
                }
            }
        }
        return now;
    }

    private List<String> key(JsonNode entry, String list) {
        return keys.get(list).valueStream().map(leaf -> entry.path(leaf.asText()).asText()).toList();
    }

    private JsonNode file(JsonNode now, JsonNode before) throws IOException {
        String name = now.path(FILE).asText();
        byte[] content = now.has(FILE) ? parcel.bytes(name) : now.asText().getBytes(StandardCharsets.UTF_8);
        Optional<Path> had = before.has(FILE) ? old.find(before.get(FILE).asText()) : Optional.empty();
        if (had.isPresent() && holds(had.get(), content)) {
            plan(had.get(), content);
            return before;
        }
        if (now.has(FILE)) {
            plan(folder.resolve(safe(name, EXPORTED_FILE)), content);
        }
        return now;
    }

    private static String safe(String name, Pattern form) {
        if (!form.matcher(name).matches()) {
            throw new FailedException("the controller gave '" + name + "', which is no plain name");
        }
        return name;
    }

    private void plan(Path path, byte[] content) throws IOException {
        byte[] other = planned.putIfAbsent(path, content);
        boolean foreign = Files.exists(path, LinkOption.NOFOLLOW_LINKS) && !own.contains(path) && !holds(path, content);
        if (foreign || other != null && !Arrays.equals(other, content)) {
            throw Mistake.at(path, 0, "export needs this name and will not overwrite the file: move it away");
        }
    }

    private SortedMap<Path, Action> carryOut() throws IOException {
        SortedMap<Path, Action> done = new TreeMap<>();
        for (var file : planned.entrySet()) {
            boolean same = holds(file.getKey(), file.getValue());
            if (!same) {
                Folders.createParents(file.getKey());
                Files.write(file.getKey(), file.getValue());
            }
            done.put(file.getKey(), same ? Action.UNCHANGED : Action.WRITTEN);
        }
        for (Path stale : own) {
            if (done.putIfAbsent(stale, Action.DELETED) == null) {
                Files.delete(stale);
            }
        }
        return done;
    }

    private static boolean holds(Path file, byte[] content) throws IOException {
        return Files.isRegularFile(file) && Files.size(file) == content.length
            && Arrays.equals(Files.readAllBytes(file), content);
    }

    private static JsonNode json(ConfigFile file) {
        return new Item.Mapping(0, file.containers()).json();
    }

    /** As {@link Item#json} would give it after it was written and read. */
    private static JsonNode asText(JsonNode node) {
        if (node.isObject()) {
            ObjectNode members = JSON.objectNode();
            node.forEachEntry((name, member) -> members.set(name, asText(member)));
            return members;
        }
        if (node.isArray()) {
            return JSON.arrayNode().addAll(node.valueStream().map(Export::asText).toList());
        }
        return node.isNull() ? node : JSON.textNode(Format.text(node));
    }
}
