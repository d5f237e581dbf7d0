package org.oko.tools.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

class ConfigFileTest {
    private static final List<String> TRAPS = List.of("no", "on", "022", "0x1F", "1:2", "1e3", "1_000", "~", "null", "",
        "*", "::1", "2001:db8::", "2001:db8::/32", "1:2:3:4:5:6:7:8", "2026-01-01", "<<", "=", "a: b", "a #b", " a ",
        "- a", "!a", "&a", "'", "\"", "\\", "\t", "\n", "\r\n", "\u0085", "\u2028", "\ufeff", "\0", "caf\u00e9",
        "\ud83d\ude00", "---", "{a}", "[a]", "%", "@", "|", ">", "?");

    @TempDir
    Path folder;

    private JsonNode read(String name, byte[] content) throws IOException {
        return new Item.Mapping(0, ConfigFile.read(Files.write(folder.resolve(name), content)).containers()).json();
    }

    private JsonNode read(String name, String content) throws IOException {
        return read(name, content.getBytes(StandardCharsets.UTF_8));
    }

    @Test
    void noValueGetsATypeFromItsSpelling() throws IOException {
        assertThat(read("a.yaml", "a: [no, 022, 1:2, 1.10, 2001:db8::/32, 1:2:3:4:5:6:7:8, 'null', ~]")).hasToString(
            "{\"a\":[\"no\",\"022\",\"1:2\",\"1.10\",\"2001:db8::/32\",\"1:2:3:4:5:6:7:8\",\"null\",null]}");
    }

    @ParameterizedTest
    @EnumSource
    void anyTextThatIsWrittenIsReadBack(Format format) throws IOException {
        Random random = new Random(1);
        List<String> texts = Stream.concat(TRAPS.stream(), Stream.generate(() -> random.ints(3, 0, TRAPS.size())
            .mapToObj(TRAPS::get).collect(Collectors.joining())).limit(3000)).toList();
        ObjectNode config = JsonNodeFactory.instance.objectNode();
        texts.forEach(config.putArray("a")::add);
        String written = format.write(config);

        assertThat(read("a" + format.suffix(), written)).isEqualTo(config);
        if (format == Format.YAML) {
            // Other tools guess types, and must find text too.
            assertThat(new Yaml().<Object>load(written)).isEqualTo(Map.of("a", texts));
        }
    }

    @Test
    void aCharacterOutsideTheBasicPlaneMayStandAtAnyOffset() throws IOException {
        for (int offset = 1015; offset < 1030; offset++) {
            String text = "x".repeat(offset) + "\ud83d\ude00";
            assertThat(read("a.yaml", "a: " + text + "\n").get("a").asText()).isEqualTo(text);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aByteOrderMarkAndWindowsLineEndsChangeNothing(String charset) throws IOException {
        for (String name : List.of("a.yaml", "a.JSON")) {
            assertThat(read(name, "\ufeff{\r\n  \"a\": \"caf\u00e9\"\r\n}\r\n".getBytes(Charset.forName(charset))))
                .hasToString("{\"a\":\"caf\u00e9\"}");
        }
    }

    @Test
    void aliasesAndMergesAreWrittenOut() throws IOException {
        assertThat(read("a.yaml", "---\na: &x {b: 1, c: 2}\nd: {<<: *x, c: 3}\ne: *x\n---\n")).hasToString(
            "{\"a\":{\"b\":\"1\",\"c\":\"2\"},\"d\":{\"c\":\"3\",\"b\":\"1\"},\"e\":{\"b\":\"1\",\"c\":\"2\"}}");
    }

    static Stream<Arguments> mistakes() {
        String bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + IntStream.range(1, 30).mapToObj(level ->
            "a%d: &a%1$d [%s]\n".formatted(level, ("*a" + (level - 1) + ",").repeat(10))).collect(Collectors.joining());
        String tower = "a0: &a0 x\n" + IntStream.range(1, 60)
            .mapToObj(level -> "a%d: &a%1$d [*a%d]\n".formatted(level, level - 1)).collect(Collectors.joining());
        return Stream.of(
            arguments("a.yaml", "a:\n  b: 1\n  b: 2\n", "a.yaml:3: 'b' is given twice, first in line 2"),
            arguments("a.json", "{\"a\": 1,\n\"a\": 2}", "a.json:2: 'a' is given twice, first in line 1"),
            arguments("a.yaml", "a:\n\tb: 1\n", "a.yaml:2: YAML allows no tab here"),
            arguments("a.yaml", "a:\n  - *\n", "a.yaml:2: a value that starts with * needs quotes"),
            arguments("a.yaml", "a:\n  - *:64:0\n", "starts with * needs quotes"),
            arguments("a.yaml", "a: &x [*x]\n", "a.yaml:1: no anchor above"),
            arguments("a.yaml", "a: [::1]\n", "such as ::1 needs quotes"),
            arguments("a.yaml", "a: 'open\nb: 1\n", "from line 1"),
            arguments("a.yaml", "a: 1\n---\nb: 2\n", "a.yaml:3: a file holds one YAML document"),
            arguments("a.yaml", "a: !!java.io.File x\n", "a.yaml:1: the tag"),
            arguments("a.yaml", "a: 1\nb: \0\n", "a.yaml:2: YAML does not allow the character U+0000"),
            arguments("a.yaml", "a: caf\u00e9 au lait\n", "is not UTF-8"),
            arguments("a.yaml", "- a:\u00c2\u00a01\n  b: 2\n", "the no-break space here or in the line above"),
            arguments("a.yaml", "# nothing\n", "the file is empty"),
            arguments("a.json", "", "the file is empty"),
            arguments("a.yaml", "- a\n", "a.yaml:1: a config file is a mapping"),
            arguments("a.yaml", bomb, "a.yaml:7: the aliases of this file repeat more than"),
            arguments("a.yaml", tower, "nests deeper than 48"),
            arguments("a.yaml", "a: " + "[".repeat(2000), "nests deeper than 48"),
            arguments("a.json", "{\"a\": " + "[".repeat(2000), "nests deeper than 48"),
            arguments("a.json", "{\"a\": [1,\n2,]}", "a.json:2: this is not JSON"),
            arguments("a.json", "{\"a\": [1,\n2", "a.json:2: this is not JSON"),
            arguments("a.json", "{}\n{}", "a.json:2: a file holds one JSON object"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("mistakes")
    void aMistakeIsNamedWithItsLine(String name, String content, String message) {
        assertThatThrownBy(() -> read(name, content.getBytes(StandardCharsets.ISO_8859_1)))
            .isInstanceOf(Mistake.Found.class).hasMessageContaining(message);
    }
}
