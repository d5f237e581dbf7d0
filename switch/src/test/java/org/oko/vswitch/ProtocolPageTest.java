package org.oko.vswitch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.oko.vswitch.wire.OpenFlow;

/** Holds the conversation at the end of docs/protocol.md with a real switch. */
class ProtocolPageTest {
    @Test
    void theSwitchSendsTheBytesThatThePageShows() throws IOException {
        String page = Files.readString(Path.of(System.getProperty("oko.root"), "docs/protocol.md"));
        List<String> lines = page.substring(page.indexOf("```vectors"), page.lastIndexOf("```"))
            .replaceAll("\n +", "").lines().filter(line -> line.matches("[<>!*] .*")).toList();
        assertThat(lines).hasSizeGreaterThan(15);
        try (Wired wired = Wired.start()) {
            List<String> answers = new ArrayList<>();
            for (String line : lines) {
                String hex = line.substring(2).replace(" ", "");
                switch (line.charAt(0)) {
                    case '<' -> assertThat(answers.removeFirst()).matches(hex);
                    case '*' -> assertThat(wired.controller().awaitEvent(OpenFlow.EXPERIMENTER)).hasToString(hex);
                    case '!' -> wired.device().inject(1, HexFormat.of().parseHex(hex));
                    default -> {
                        assertThat(answers).as("answers that the page leaves out").isEmpty();
                        wired.controller().exchange(HexFormat.of().parseHex(hex))
                            .forEach(answer -> answers.add(answer.toString()));
                    }
                }
            }
            assertThat(answers).isEmpty();
        }
    }
}
