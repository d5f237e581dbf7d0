package org.oko.tools.config;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** One file of YAML or JSON, whose keys at the top are containers such as {@code oko-firewall:firewall}. */
record ConfigFile(Path path, Map<String, Item> containers) {
    static final int MAX_BYTES = 256 << 20;
    static final int MAX_DEPTH = 48;

    static boolean isOne(Path path) {
        return name(path).matches("[^.].*\\.(yaml|yml|json)") && !Files.isDirectory(path);
    }

    static boolean isJson(Path path) {
        return name(path).endsWith(".json");
    }

    private static String name(Path path) {
        return String.valueOf(path.getFileName()).toLowerCase(Locale.ROOT);
    }

    static Item top(Path path) throws IOException {
        String text = text(path);
        return isJson(path) ? json(path, text) : YamlReader.read(path, text);
    }

    static ConfigFile read(Path path) throws IOException {
        Item top = top(path);
        if (top instanceof Item.Mapping mapping) {
            return new ConfigFile(path, mapping.members());
        }
        // A file that a failed step left empty must not read as the wish to remove an app's config.
        throw top instanceof Item.Value value && value.text() == null
            ? Mistake.at(path, 0, "the file is empty: delete it, or write {} in it")
            : Mistake.at(path, top.line(), "a config file is a mapping, with keys such as oko-firewall:firewall");
    }

    /** UTF-8, or UTF-16 after a byte order mark. */
    static String text(Path path) throws IOException {
        if (Files.size(path) > MAX_BYTES) {
            throw Mistake.at(path, 0, "the file is larger than " + (MAX_BYTES >> 20) + " MiB");
        }
        StringWriter text = new StringWriter();
        try (Reader reader = new UnicodeReader(new ByteArrayInputStream(Files.readAllBytes(path)))) {
            reader.transferTo(text);
            return text.toString();
        } catch (CharacterCodingException e) {
            throw Mistake.at(path, 0, "the file is not UTF-8 text: save it as that");
        }
    }

    /** Adds a member, unless its key is there already. */
    static void put(Path path, Map<String, Item> members, String key, Item member) {
        Item first = members.putIfAbsent(key, member);
        if (first != null) {
            throw Mistake.at(path, member.line(), "'" + key + "' is given twice, first in line " + first.line());
        }
    }

    static void checkDepth(Path path, int line, int depth) {
        if (depth > MAX_DEPTH) {
            throw Mistake.at(path, line, "this nests deeper than " + MAX_DEPTH + " levels");
        }
    }

    private static Item json(Path path, String text) throws IOException {
        try (JsonParser parser = new JsonFactory().createParser(text)) {
            if (parser.nextToken() == null) {
                return new Item.Value(0, null);
            }
            Item top = json(path, parser, line(parser), 0);
            if (parser.nextToken() != null) {
                throw Mistake.at(path, line(parser), "a file holds one JSON object, and a second starts here");
            }
            return top;
        } catch (JsonProcessingException e) {
            throw Mistake.at(path, e.getLocation() == null ? 0 : e.getLocation().getLineNr(), "this is not JSON: "
                + e.getOriginalMessage().replaceAll("\\[Source: [^;]*; (line: \\d+).*?]", "$1")
                    .replaceFirst("(: enable `| \\(not recognized as one).*", ""));
        }
    }

    private static Item json(Path path, JsonParser parser, int line, int depth) throws IOException {
        checkDepth(path, line, depth);
        if (parser.currentToken() == JsonToken.START_OBJECT) {
            Map<String, Item> members = new LinkedHashMap<>();
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                String key = parser.currentName();
                int keyLine = line(parser);
                parser.nextToken();
                put(path, members, key, json(path, parser, keyLine, depth + 1));
            }
            return new Item.Mapping(line, members);
        }
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            List<Item> entries = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                entries.add(json(path, parser, line(parser), depth + 1));
            }
            return new Item.Sequence(line, entries);
        }
        return new Item.Value(line, parser.currentToken() == JsonToken.VALUE_NULL ? null : parser.getText());
    }

    private static int line(JsonParser parser) {
        return parser.currentTokenLocation().getLineNr();
    }
}
