package org.oko.tools.config;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.AliasEvent;
import org.yaml.snakeyaml.events.CollectionStartEvent;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.MappingStartEvent;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;

/** Makes items of SnakeYAML's events, so that no value gets a type from its spelling and no tag makes an object. */
final class YamlReader {
    /** Aliases may repeat this many characters and nodes in one file. */
    private static final long MAX_REPEATED = 4_000_000;
    private static final int NO_BREAK_SPACE = 0xa0;
    private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

    /** An item with what it weighs and how deep it is once its aliases are written out. */
    private record Anchored(Item item, long weight, int height) {
    }

    private final Path path;
    private final Parser parser;
    private final Map<String, Anchored> anchors = new HashMap<>();
    private long weight;
    private long repeated;
    private int deepest;

    private YamlReader(Path path, String text) {
        this.path = path;
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(ConfigFile.MAX_BYTES);
        parser = new ParserImpl(new StreamReader(text), options);
    }

    static Item read(Path path, String text) {
        try {
            return new YamlReader(path, text).document();
        } catch (MarkedYAMLException e) {
            int line = e.getProblemMark().getLine() + 1;
            // The parser stumbles in the line that has one, or in the next.
            boolean noBreakSpace = text.lines().limit(line).skip(Math.max(0, line - 2))
                .anyMatch(near -> near.indexOf(NO_BREAK_SPACE) >= 0);
            throw Mistake.at(path, line,
                explain(e) + (noBreakSpace ? "; the no-break space here or in the line above is no space" : ""));
        } catch (ReaderException e) {
            String before = text.substring(0, Math.max(0, text.indexOf(e.getCodePoint())));
            throw Mistake.at(path, (int) (before + ".").lines().count(),
                "YAML does not allow the character U+%04X; is the file UTF-8?".formatted(e.getCodePoint()));
        } catch (YAMLException e) {
            throw Mistake.at(path, 0, "this is not YAML: " + e.getMessage());
        }
    }

    /** Without the library's excerpt of the line, which may hold what should not reach a log. */
    private static String explain(MarkedYAMLException failure) {
        String context = String.valueOf(failure.getContext());
        if (failure.getProblem().contains("(TAB)")) {
            return "YAML allows no tab here: use spaces";
        }
        if (context.contains("an alias")) {
            return "a value that starts with * needs quotes";
        }
        boolean earlier = failure.getContextMark() != null
            && failure.getContextMark().getLine() < failure.getProblemMark().getLine();
        return "this is not YAML: " + failure.getProblem()
            + (earlier ? ", " + context + " from line " + (failure.getContextMark().getLine() + 1) : "")
            + (context.contains("flow") ? "; between [ ] or { }, a value such as ::1 needs quotes" : "");
    }

    private Item document() {
        Item found = new Item.Value(0, null);
        parser.getEvent();
        while (!parser.checkEvent(Event.ID.StreamEnd)) {
            parser.getEvent();
            Item next = item(0);
            parser.getEvent();
            if (isNull(found)) {
                found = next;
            } else if (!isNull(next)) {
                throw Mistake.at(path, next.line(), "a file holds one YAML document: remove the --- above this line");
            }
        }
        return found;
    }

    private static boolean isNull(Item item) {
        return item instanceof Item.Value value && value.text() == null;
    }

    private Item item(int depth) {
        NodeEvent event = (NodeEvent) parser.getEvent();
        int line = event.getStartMark().getLine() + 1;
        ConfigFile.checkDepth(path, line, depth);
        if (event instanceof AliasEvent) {
            return alias(event.getAnchor(), line, depth);
        }
        String tag = event instanceof ScalarEvent scalar ? scalar.getTag() : ((CollectionStartEvent) event).getTag();
        if (tag != null && !tag.matches("tag:yaml\\.org,2002:(str|int|float|bool|seq|map)")) {
            throw Mistake.at(path, line, "the tag " + tag + " means nothing here: quote a value that starts with !, "
                + "and write a reference as {$file: PATH} or {$env: NAME}");
        }
        long weightBefore = weight++;
        int deepestBefore = deepest;
        deepest = depth;
        Item item = switch (event) {
            case ScalarEvent scalar -> {
                weight += scalar.getValue().length();
                yield new Item.Value(line,
                    scalar.isPlain() && tag == null && NULLS.contains(scalar.getValue()) ? null : scalar.getValue());
            }
            case MappingStartEvent start -> mapping(line, depth);
            default -> sequence(line, depth);
        };
        if (event.getAnchor() != null) {
            anchors.put(event.getAnchor(), new Anchored(item, weight - weightBefore, deepest - depth));
        }
        deepest = Math.max(deepest, deepestBefore);
        return item;
    }

    private Item alias(String name, int line, int depth) {
        Anchored anchored = anchors.get(name);
        if (anchored == null) {
            throw Mistake.at(path, line, "no anchor above is named so; a value that starts with * needs quotes");
        }
        weight += anchored.weight();
        repeated += anchored.weight();
        if (repeated > MAX_REPEATED) {
            throw Mistake.at(path, line, "the aliases of this file repeat more than " + MAX_REPEATED + " characters");
        }
        deepest = Math.max(deepest, depth + anchored.height());
        ConfigFile.checkDepth(path, line, deepest);
        return anchored.item().at(line);
    }

    private Item sequence(int line, int depth) {
        List<Item> entries = new ArrayList<>();
        while (!parser.checkEvent(Event.ID.SequenceEnd)) {
            entries.add(item(depth + 1));
        }
        parser.getEvent();
        return new Item.Sequence(line, entries);
    }

    private Item mapping(int line, int depth) {
        Map<String, Item> members = new LinkedHashMap<>();
        while (!parser.checkEvent(Event.ID.MappingEnd)) {
            Item key = item(depth + 1);
            if (!(key instanceof Item.Value name) || name.text() == null) {
                throw Mistake.at(path, key.line(), "a key is a name, and this is none");
            }
            ConfigFile.put(path, members, name.text(), item(depth + 1).at(key.line()));
        }
        parser.getEvent();
        Item merge = members.remove("<<");
        if (merge != null) {
            for (Item other : merge instanceof Item.Sequence several ? several.entries() : List.of(merge)) {
                if (!(other instanceof Item.Mapping defaults)) {
                    throw Mistake.at(path, other.line(), "<< takes a mapping, or a list of them");
                }
                defaults.members().forEach(members::putIfAbsent);
            }
        }
        return new Item.Mapping(line, members);
    }
}
