package org.oko.tools.config;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.oko.app.Parcel;
import org.oko.cli.BadInputException;
import org.oko.tools.run.Installation;

/** The config files at the top of a folder, with the files and secrets that they refer to. */
final class ConfigFolder {
    static final String FILE = "$file";
    static final String ENV = "$env";
    static final String SECRET_FILE = "$secret-file";

    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

    private final Path folder;
    private final Map<String, ConfigFile> byContainer = new LinkedHashMap<>();

    ConfigFolder(Path folder, List<ConfigFile> files) {
        this.folder = folder;
        for (ConfigFile file : files) {
            file.containers().forEach((name, container) -> {
                ConfigFile first = byContainer.putIfAbsent(name, file);
                if (first != null) {
                    throw Mistake.at(file.path(), container.line(), "'" + name + "' is given twice, first in "
                        + first.path() + ":" + first.containers().get(name).line());
                }
            });
        }
    }

    static ConfigFolder read(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            throw new BadInputException(folder + " is not a folder");
        }
        List<ConfigFile> files = new ArrayList<>();
        List<Mistake> mistakes = new ArrayList<>();
        for (Path path : configFiles(folder)) {
            try {
                files.add(ConfigFile.read(path));
            } catch (Mistake.Found found) {
                mistakes.addAll(found.mistakes());
            }
        }
        if (!mistakes.isEmpty()) {
            throw new Mistake.Found(mistakes);
        }
        if (files.isEmpty()) {
            // The wrong folder must not read as the wish to remove all config.
            throw new BadInputException(folder + " holds no .yaml, .yml or .json file; 'oko export' writes some");
        }
        return new ConfigFolder(folder, files);
    }

    static List<Path> configFiles(Path folder) throws IOException {
        try (Stream<Path> all = Files.list(folder)) {
            return all.filter(ConfigFile::isOne).sorted().toList();
        }
    }

    /** The files one folder down that are named as export names config files. */
    List<Path> misplaced() throws IOException {
        List<Path> found = new ArrayList<>();
        try (Stream<Path> all = Files.list(folder)) {
            for (Path below : all.filter(Files::isDirectory).filter(Files::isReadable).sorted().toList()) {
                configFiles(below).stream().filter(file -> file.toFile().getName().matches("oko[-.].*"))
                    .forEach(found::add);
            }
        }
        return found;
    }

    Optional<ConfigFile> fileOf(String container) {
        return Optional.ofNullable(byContainer.get(container));
    }

    /** The file that a reference names, if it is there. A folder from a stranger must not send this host's files. */
    Optional<Path> find(String reference) throws IOException {
        try {
            Path file = folder.resolve(reference);
            return Files.isRegularFile(file) && file.toRealPath().startsWith(folder.toRealPath())
                ? Optional.of(file.normalize()) : Optional.empty();
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
    }

    /** Writes what {@code apply-config} takes. */
    void pack(Parcel.Writer parcel) throws IOException {
        Packer packer = new Packer(parcel);
        ObjectNode config = JSON.objectNode();
        for (var container : byContainer.entrySet()) {
            ConfigFile file = container.getValue();
            config.set(container.getKey(), packer.json(file.path(), file.containers().get(container.getKey())));
        }
        if (!packer.mistakes.isEmpty()) {
            throw new Mistake.Found(packer.mistakes);
        }
        parcel.add(Parcel.CONFIG, config);
    }

    /** Follows the controller's pointer as far as the files go. A line is one of the file or text that stands there. */
    Mistake locate(String pointer, int line, String message) {
        JsonPointer step = JsonPointer.compile(pointer);
        ConfigFile file = step.matches() ? null : byContainer.get(step.getMatchingProperty());
        if (file == null) {
            return new Mistake(folder.toString(), 0, message);
        }
        Item item = file.containers().get(step.getMatchingProperty());
        for (step = step.tail(); !step.matches(); step = step.tail()) {
            int index = step.getMatchingIndex();
            if (item instanceof Item.Mapping mapping && mapping.members().containsKey(step.getMatchingProperty())) {
                item = mapping.members().get(step.getMatchingProperty());
            } else if (item instanceof Item.Sequence list && index >= 0 && index < list.entries().size()) {
                item = list.entries().get(index);
            } else {
                break;
            }
        }
        if (line > 0 && item instanceof Item.Mapping reference && reference.members()
                .get(FILE) instanceof Item.Value to) {
            return new Mistake(folder.resolve(String.valueOf(to.text())).normalize().toString(), line, message);
        }
        return new Mistake(file.path().toString(), item.line(), (line > 0 ? "its line " + line + ": " : "") + message);
    }

    /** Puts files and secrets in the place of references. */
    private final class Packer {
        private final Parcel.Writer parcel;
        private final Map<Path, String> packed = new HashMap<>();
        private final List<Mistake> mistakes = new ArrayList<>();

        Packer(Parcel.Writer parcel) {
            this.parcel = parcel;
        }

        JsonNode json(Path from, Item item) throws IOException {
            if (item instanceof Item.Sequence sequence) {
                ArrayNode entries = JSON.arrayNode();
                for (Item entry : sequence.entries()) {
                    entries.add(json(from, entry));
                }
                return entries;
            }
            if (!(item instanceof Item.Mapping mapping)) {
                return item.json();
            }
            ObjectNode members = JSON.objectNode();
            for (var member : mapping.members().entrySet()) {
                if (member.getKey().startsWith("$")) {
                    return reference(from, mapping, member.getKey());
                }
                members.set(member.getKey(), json(from, member.getValue()));
            }
            return members;
        }

        private JsonNode reference(Path from, Item.Mapping mapping, String kind) throws IOException {
            String target = mapping.members().size() == 1 && mapping.members().get(kind) instanceof Item.Value value
                ? value.text() : null;
            if (target == null || !List.of(FILE, ENV, SECRET_FILE).contains(kind)) {
                return refuse(from, mapping, "'" + kind + "' is no reference here: write {$file: PATH}, {$env: NAME} "
                    + "or {$secret-file: PATH}, alone");
            }
            return switch (kind) {
                case FILE -> file(from, mapping, target);
                case ENV -> secret(Installation.environment(target), "the variable " + target + " is not set");
                default -> secret(secretFile(target), "the secret's file " + target + " is missing or empty");
            };
        }

        private Optional<String> secretFile(String target) throws IOException {
            Path file = folder.resolve(target.replace('\0', '?'));
            return Files.notExists(file) ? Optional.empty()
                : Optional.of(ConfigFile.text(file).strip()).filter(secret -> !secret.isEmpty());
        }

        private static JsonNode secret(Optional<String> value, String whyMissing) {
            return JSON.objectNode().put(value.isPresent() ? "$secret" : "$missing", value.orElse(whyMissing));
        }

        private JsonNode file(Path from, Item reference, String target) throws IOException {
            Path file = find(target).orElse(null);
            if (file == null) {
                return refuse(from, reference, "there is no file " + target + " inside " + folder);
            }
            if (Files.size(file) > Parcel.MAX_ENTRY_BYTES) {
                return refuse(from, reference, target + " is larger than " + (Parcel.MAX_ENTRY_BYTES >> 20) + " MiB");
            }
            if (!packed.containsKey(file)) {
                packed.put(file, "files/" + packed.size());
                Files.copy(file, parcel.begin(packed.get(file)));
            }
            return JSON.objectNode().put(FILE, packed.get(file));
        }

        private JsonNode refuse(Path from, Item item, String message) {
            mistakes.add(new Mistake(from.toString(), item.line(), message));
            return JSON.nullNode();
        }
    }
}
