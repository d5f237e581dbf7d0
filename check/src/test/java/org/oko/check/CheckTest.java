package org.oko.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.oko.check.Served.Result;

class CheckTest extends FolderTestBase {
    /** The file, what is right, what is wrong, its line, and the cause. */
    private static final String MISTAKES = """
        oko-firewall.yaml  | default-action: drop  | default-actoin: drop | 5  | unknown key 'default-actoin'
        oko-firewall.yaml  | oko-firewall:firewall | firewall             | 1  | the installed apps have
        oko-firewall.yaml  | wall:firewall         | wall:firewall-history | 1 | the controller writes
        oko-firewall.yaml  | default-action: drop  | default-action: no   | 5  | it is one of accept, drop
        oko-firewall.yaml  | default-action: drop  | accept-stale-verdicts: no | 5 | write true or false
        oko-firewall.yaml  | default-action: drop  | default-action:      | 5  | has no value
        oko-firewall.yaml  | port: 22              | port: 022            | 16 | leading 0
        oko-firewall.yaml  | port: 22              | port: 1:2            | 16 | a whole number
        oko-firewall.yaml  | port: 22              | port: 1.000          | 16 | a whole number
        oko-firewall.yaml  | port: 443             | port: 65536          | 20 | from 0 to 65535
        oko-firewall.yaml  | 2001:db8:2::/64       | 2001:db8:2::         | 10 | ends in ':'
        oko-firewall.yaml  | name: https           | name: ssh            | 18 | has 'ssh' twice
        oko-firewall.yaml  | ['*']                 | '*'                  | 4  | 'switch' is a list
        oko-firewall.yaml  | 2001:db8:2::/64       | 2001:db8:2::/129     | 10 | not 129
        oko-firewall.yaml  | set: administrators   | set: admins          | 15 | admins
        oko-firewall.yaml  | source-set: administrators | source-shared-set: bda | 15 | has no 'bda' in oko-sets:sets
        oko-anti-ddos.yaml | 192.0.2.0/24          | 192.0.2.0            | 4  | its type is ip-prefix
        oko-anti-ddos.yaml | {$secret-file: ../hook} | T0PSECRET | 9 | is a secret
        oko-anti-ddos.yaml | $secret-file          | $secret              | 9  | is no reference
        oko.yaml           | files/program/short-frames-1.c | ../hook     | 5  | there is no file ../hook inside
        oko.yaml           | program: short-frames | owner: me            | 7  | 'deployment' needs 'program'
        oko.yaml           | program: short-frames | program: long-frames | 7  | to be in the library
        oko.yaml           | source: {$file: files/program/short-frames-1.c} | signature: [x] | 5 | signature 1
        """;

    @Test
    void theExampleIsValidWithoutItsSecret() {
        Result result = succeed(Served.run("check", EXAMPLES.resolve("config").toString(), "--json"));

        assertThat(result.out()).isEqualTo("{\"valid\":true}\n");
        assertThat(result.err()).contains("OKO_ANTI_DDOS_WEBHOOK_OPS_URL is not set");
    }

    /** A mistake changes nothing, so they share one controller. */
    @TestFactory
    Stream<DynamicTest> aMistakeIsNamedWithItsFileAndLine() {
        return MISTAKES.lines().map(row -> row.split(" *\\| *")).map(row -> dynamicTest(row[2],
            () -> assertRefused(row[0], row[1], row[2], Integer.parseInt(row[3]), row[4])));
    }

    private void assertRefused(String file, String old, String wrong, int line, String cause) throws IOException {
        String right = Files.readString(folder.resolve(file));
        edit(file, old, wrong);

        Result result = controller.oko("apply", folder);

        write(file, right);
        assertThat(result.status()).as(result.toString()).isEqualTo(2);
        assertThat(result.err()).startsWith(folder.resolve(file) + ":" + line + ": ").contains(cause)
            .doesNotContain("T0PSECRET").hasLineCount(1);
        assertThat(cluster.config(FIREWALL)).isEmpty();
    }

    @Test
    void checkFindsWhatOnlyAnAppKnowsAndDoesNotQuoteASecret() throws IOException {
        write("../hook", "no URL but T0PSECRET");

        Result result = Served.run("check", folder.toString(), "--json");

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.out()).containsPattern("oko-anti-ddos.yaml\",\"line\":[78],").doesNotContain("T0PSECRET");
    }

    @Test
    void aMistakeInAListIsNamedByItsOwnLine() throws IOException {
        write("oko-sets.yaml", "oko-sets:sets: {set: [{name: bad, uploaded: {$file: bad.txt}}]}");
        write("bad.txt", "203.0.113.0/24\n# fine\n203.0.113.300\n198.51.100.1\n");

        assertThat(Served.run("check", folder.toString()).err()).startsWith(folder.resolve("bad.txt") + ":3: ");
    }

    @Test
    void aConfigFileBelowTheTopGetsANote() throws IOException {
        Files.move(folder.resolve("oko-firewall.yaml"), folder.resolve("files/oko-firewall.yaml"));

        assertThat(succeed(Served.run("check", folder.toString())).err())
            .contains("files/oko-firewall.yaml is not read: config files stand at the top");
    }

    @Test
    void aContainerInTwoFilesIsRefused() throws IOException {
        Files.copy(folder.resolve("oko-firewall.yaml"), folder.resolve("second.yml"));

        assertThat(Served.run("check", folder.toString()).err())
            .contains("second.yml:1: 'oko-firewall:firewall' is given twice, first in");
    }
}
