package org.oko.firewall.core.policy;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.oko.bpf.BpfObject;

/**
 * A checked policy with its JSON, in a canonical form: members and unordered lists are sorted, and module prefixes
 * are gone. It uses Jackson's streaming parser alone, because an object mapper takes longer to start than a replay.
 */
public final class PolicyDocument {
    public static final int MAX_BYTES = 64 << 20;

    private static final int MAX_DEPTH = 16;
    private static final int FINGERPRINT_DIGITS = 16;
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final JsonFactory FACTORY = JsonFactory.builder()
        .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build()).build();

    private final JsonNode json;
    private final String text;
    private final Policy policy;

    private PolicyDocument(JsonNode entry) {
        JsonNode given = canonical(entry, "");
        json = AclReader.recognises(given) ? canonical(AclReader.read(given), "") : given;
        text = write(json);
        String hash = BpfObject.hash(text.getBytes(StandardCharsets.UTF_8));
        policy = PolicyReader.read(json, hash.substring(0, FINGERPRINT_DIGITS));
    }

    /**
     * Takes one policy: bare, in its list as RESTCONF has it, or in the whole container. An RFC 8519 {@code acls}
     * document is a policy too.
     *
     * @throws IllegalArgumentException with the place and the cause, if it is no valid policy. It is a
     *     {@link PolicyException} if the mistake is within the policy's entry
     */
    public static PolicyDocument of(JsonNode json) {
        JsonNode inner = json;
        for (String wrapper : List.of("input", "firewall", "policy")) {
            if (inner.isObject() && inner.size() == 1 && plain(inner.fieldNames().next()).equals(wrapper)) {
                inner = inner.elements().next();
            }
        }
        if (inner.isArray()) {
            if (inner.size() != 1) {
                throw new IllegalArgumentException("Expected one policy, but there are " + inner.size());
            }
            inner = inner.get(0);
        }
        return new PolicyDocument(inner);
    }

    /** As {@link #of}, from a file's bytes in UTF-8 or UTF-16. */
    public static PolicyDocument parse(byte[] bytes) {
        requireSize(bytes.length);
        boolean wide = bytes.length > 1 && (bytes[0] == -1 && bytes[1] == -2 || bytes[0] == -2 && bytes[1] == -1);
        return parse(new String(bytes, wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8));
    }

    public static PolicyDocument parse(String given) {
        String text = given.replaceAll("[\ufeff\u200b\u001a]", "").replace('\u00a0', ' ');
        try {
            try {
                return of(tree(text));
            } catch (JsonProcessingException first) {
                // Word processors curl the quotes. Inside a well-formed string they are text, hence the second try.
                return of(tree(text.replaceAll("[\u201c\u201d\u201e]", "\"")));
            }
        } catch (JsonProcessingException e) {
            JsonLocation at = e.getLocation();
            throw new IllegalArgumentException("The policy is not JSON"
                + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr()) + ": "
                + e.getOriginalMessage().replaceAll(" \\(start marker.*", ""), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Refuses a file that is too large, so that it need not be read. */
    public static void requireSize(long bytes) {
        if (bytes > MAX_BYTES) {
            throw new IllegalArgumentException("A policy has at most " + (MAX_BYTES >> 20) + " MiB");
        }
    }

    /** This policy, which must have no rules, with those of an RFC 8519 document. */
    public PolicyDocument withRulesOf(String acls) {
        if (!policy.aces().isEmpty()) {
            throw new IllegalArgumentException("Give 'acls' or the policy's own 'aces', not both");
        }
        ObjectNode entry = json.deepCopy();
        return new PolicyDocument(entry.set("aces", parse(acls).json.get("aces")));
    }

    public Policy policy() {
        return policy;
    }

    public List<Warning> warnings() {
        return policy.warnings();
    }

    /** The policy's list entry. */
    public String text() {
        return text;
    }

    JsonNode json() {
        return json;
    }

    private static JsonNode tree(String text) throws IOException {
        try (JsonParser parser = FACTORY.createParser(text)) {
            parser.enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
            if (parser.nextToken() == null) {
                throw new IllegalArgumentException("The policy is empty");
            }
            JsonNode root = value(parser);
            if (parser.nextToken() != null) {
                throw new IllegalArgumentException(
                    "More text follows the policy, at line " + parser.currentLocation().getLineNr());
            }
            return root;
        }
    }

    private static JsonNode value(JsonParser parser) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                ObjectNode object = NODES.objectNode();
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    parser.nextToken();
                    object.set(name, value(parser));
                }
                yield object;
            }
            case START_ARRAY -> {
                ArrayNode array = NODES.arrayNode();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    array.add(value(parser));
                }
                yield array;
            }
            case VALUE_NUMBER_INT -> NODES.numberNode(parser.getBigIntegerValue());
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
            case VALUE_NULL -> NODES.nullNode();
            default -> NODES.textNode(parser.getText());
        };
    }

    private static JsonNode canonical(JsonNode node, String name) {
        if (node.isObject()) {
            Map<String, JsonNode> members = new TreeMap<>();
            for (Map.Entry<String, JsonNode> member : node.properties()) {
                String key = plain(member.getKey());
                if (members.put(key, canonical(member.getValue(), key)) != null) {
                    throw new IllegalArgumentException("The member '" + key + "' is given twice in one object");
                }
            }
            return new ObjectNode(NODES, members);
        }
        if (!node.isArray()) {
            return node;
        }
        List<JsonNode> elements = new ArrayList<>();
        node.forEach(element -> elements.add(canonical(element, "")));
        if (!name.equals("ace")) {
            elements.sort(Comparator.comparing(element -> element.isObject() ? element.path("name").asText()
                : element.asText()));
        }
        return new ArrayNode(NODES, elements);
    }

    private static String plain(String member) {
        return member.substring(member.indexOf(':') + 1).strip().toLowerCase(Locale.ROOT);
    }

    private static String write(JsonNode node) {
        StringWriter text = new StringWriter();
        try (var generator = FACTORY.createGenerator(text); JsonParser tokens = node.traverse()) {
            tokens.nextToken();
            generator.copyCurrentStructure(tokens);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }
}
