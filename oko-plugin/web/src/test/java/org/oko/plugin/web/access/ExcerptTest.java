package org.oko.plugin.web.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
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

    private static String of(String body) {
        return Excerpt.of("/rests/data/x", body.getBytes(StandardCharsets.UTF_8));
    }
}
