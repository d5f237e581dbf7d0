package org.oko.tools.config;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Locale;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.FlowStyle;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** How a config file is written: one value a line, so that a small change is a small diff in git. */
enum Format {
    YAML, JSON;

    /** Only double quotes keep these characters as they are. */
    private static final Pattern NEEDS_ESCAPES = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cn}\\p{Zl}\\p{Zp}]");

    String suffix() {
        return "." + name().toLowerCase(Locale.ROOT);
    }

    String write(JsonNode containers) throws IOException {
        return this == YAML ? yaml(containers) : json(containers);
    }

    private static String json(JsonNode containers) throws IOException {
        DefaultIndenter lines = new DefaultIndenter("  ", "\n");
        var printer = new DefaultPrettyPrinter(Separators.createDefaultInstance().withObjectEmptySeparator("")
            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)).withObjectIndenter(lines).withArrayIndenter(lines);
        return new ObjectMapper().writer(printer).with(JsonGenerator.Feature.WRITE_BIGDECIMAL_AS_PLAIN)
            .writeValueAsString(containers) + "\n";
    }

    /** The library quotes text that a reader of YAML 1.1 would take for something else, such as {@code no}. */
    private static String yaml(JsonNode containers) {
        DumperOptions options = new DumperOptions();
        options.setIndicatorIndent(2);
        options.setIndentWithIndicator(true);
        options.setSplitLines(false);
        StringWriter text = new StringWriter();
        new Yaml(options).serialize(node(containers), text);
        return text.toString();
    }

    private static Node node(JsonNode json) {
        if (json.isObject()) {
            boolean reference = json.propertyStream().anyMatch(member -> member.getKey().startsWith("$"));
            return new MappingNode(Tag.MAP, json.propertyStream()
                .map(member -> new NodeTuple(scalar(Tag.STR, member.getKey()), node(member.getValue()))).toList(),
                reference ? FlowStyle.FLOW : FlowStyle.BLOCK);
        }
        if (json.isArray()) {
            return new SequenceNode(Tag.SEQ, json.valueStream().map(Format::node).toList(), FlowStyle.BLOCK);
        }
        return scalar(json.isTextual() ? Tag.STR : json.isBoolean() ? Tag.BOOL : json.isNull() ? Tag.NULL
            : json.isIntegralNumber() ? Tag.INT : Tag.FLOAT, text(json));
    }

    /** A value as a file spells it. */
    static String text(JsonNode value) {
        return value.isNumber() ? value.decimalValue().toPlainString() : value.asText();
    }

    private static Node scalar(Tag tag, String text) {
        return new ScalarNode(tag, text, null, null,
            NEEDS_ESCAPES.matcher(text).find() ? ScalarStyle.DOUBLE_QUOTED : ScalarStyle.PLAIN);
    }
}
