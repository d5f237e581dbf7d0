package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.oko.tools.run.Folders;

/** Follows the links of an unpacked manual, as a reader without the checkout would. */
final class ManualLinks {
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)#?([^)]*)\\)");
    private static final Pattern CODE = Pattern.compile("(?ms)^```.*?^```$");

    private ManualLinks() {
    }

    static void assertAllLeadSomewhere(Path top) throws IOException {
        List<Path> pages = new ArrayList<>(List.of(top.resolve("README.md")));
        Folders.files(top.resolve("docs")).stream().filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
        List<String> broken = new ArrayList<>();
        int links = 0;
        for (Path page : pages) {
            // A command that names one of the public test files would fail for a reader.
            assertThat(Files.readString(page).lines()).as(page.toString())
                .noneMatch(line -> line.matches(".*\\.\\./shared/\\S+\\.pcap.*"));
            for (MatchResult link : LINK.matcher(prose(page)).results().toList()) {
                links++;
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1)).normalize();
                if (!target.startsWith(top) || !Files.exists(target)
                        || !link.group(2).isEmpty() && !anchors(target).contains(link.group(2))) {
                    broken.add(top.relativize(page) + ": " + link.group());
                }
            }
        }
        assertThat(links).isGreaterThan(pages.size());
        assertThat(broken).isEmpty();
    }

    private static String prose(Path page) throws IOException {
        return CODE.matcher(Files.readString(page)).replaceAll("");
    }

    private static List<String> anchors(Path page) throws IOException {
        return prose(page).lines().filter(line -> line.startsWith("#")).map(heading -> heading.replaceFirst("#+ *", "")
            .toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-')).toList();
    }
}
