package org.oko.plugin.web.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExcerptTest {
    @ParameterizedTest
    @ValueSource(strings = {"{\"url\": \"https://chat.example/hooks/KEY\"}", "{\"url\":\"HTTP://me:KEY@chat.example\"}",
        "{\"url\":\"https:\\/\\/chat.example\\/KEY\"}", "<url>https://chat.example?token=KEY</url>"})
    void aUrlKeepsOnlyItsHost(String body) {
        assertThat(of(body)).contains("//chat.example/***").doesNotContain("KEY");
    }

    @Test
    void aPasswordIsHiddenWhereverTheExcerptEnds() {
        IntStream.range(950, 1010).forEach(padding ->
            assertThat(of("x".repeat(padding) + "\"https://me:KEY@chat.example/\"")).doesNotContain("KE"));
    }

    @Test
    void aLongBodyIsCutAndHasItsSize() {
        assertThat(of("a\n  b" + "c".repeat(5000))).startsWith("a bc").endsWith("c... (5005 bytes)").hasSize(1016);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        /rests/operations/oko-users:add-user   | {"input":{"name":"alice","pasword":"KEY"}}
        /rests/operations/oko-%75sers:add-user | {"input":{"name": "alice","passw\\u006frd":"KEY"}}
        /rests/operations/oko-users:add-user   | <input><name>alice</name><password>KEY</password></input>
        /rests/operations/users:add%           | {"input":{"password":"KEY\\"","name":"alice"}}
        /rests/data                            | {"oko-users:users":{"user":[{"name":"alice","hash":"KEY"}]}}
        """)
    void ofABodyAboutUsersOnlyTheHarmlessLeavesAreShown(String path, String body) {
        assertThat(Excerpt.of(path, body.getBytes(StandardCharsets.UTF_8))).startsWith("name=alice ...")
            .doesNotContain("KEY");
    }

    @Test
    void aTokenIsHiddenWhereverItWasPasted() {
        String token = "oko_" + "5a".repeat(32);
        assertThat(of("{\"reason\":\"" + token + "\"}")).contains("reason").doesNotContain("5a");
        assertThat(of("{\"oko-users:input\":{\"id\":\"" + token + "\"}}")).doesNotContain("5a");
    }

    private static String of(String body) {
        return Excerpt.of("/rests/data/x", body.getBytes(StandardCharsets.UTF_8));
    }
}
