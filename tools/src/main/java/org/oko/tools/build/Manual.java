package org.oko.tools.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;

/** The manual as the packages hold it: its pages and examples, and whatever else in the checkout a page links to. */
final class Manual {
    private static final List<String> PARTS =
        List.of("README.md", "LICENSE", "docs", "examples", "apps/firewall/examples", "packaging/monitoring");
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\(([^)#:\\s]+)[)#]");

    private Manual() {
    }

    /** Files and folders from the checkout's root, of which none lies in another. */
    static List<String> paths() throws IOException {
        Path root = Installation.root().toAbsolutePath().normalize();
        Set<Path> paths = new TreeSet<>(PARTS.stream().map(root::resolve).toList());
        List<Path> pages = new ArrayList<>(Folders.files(root.resolve("docs")));
        pages.add(root.resolve("README.md"));
        for (Path page : pages.stream().filter(file -> file.toString().endsWith(".md")).toList()) {
            LOCAL_LINK.matcher(Files.readString(page)).results()
                .map(link -> page.resolveSibling(link.group(1)).normalize())
                .filter(target -> target.startsWith(root) && Files.exists(target)).forEach(paths::add);
        }
        return paths.stream().filter(path -> paths.stream().noneMatch(top -> !top.equals(path) && path.startsWith(top)))
            .map(path -> root.relativize(path).toString()).toList();
    }
}
