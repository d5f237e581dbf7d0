package org.oko.tools.backup;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Folders;

/** The files that the apps keep on one node, a folder for each app. */
final class History {
    private final Controller controller;

    History(Controller controller) {
        this.controller = controller;
    }

    Path folder() {
        return controller.base().resolve("oko-data");
    }

    /**
     * Replaces the history of each installed app that the archive has some for, and returns those apps. An app's bundle
     * is stopped meanwhile, which leaves its rules in force. What it had is kept in {@link #previous}.
     */
    List<String> restore(Archive archive) throws IOException {
        Set<String> installed = controller.console("bundle:list -s --no-format").lines()
            .flatMap(line -> Stream.of(line.strip().split("\\s+"))).collect(Collectors.toSet());
        List<String> apps = archive.historyFolders().stream().filter(app -> installed.contains(bundle(app))).toList();
        if (apps.isEmpty()) {
            return apps;
        }
        Path incoming = controller.base().resolve("oko-data.incoming");
        Folders.delete(incoming);
        for (String app : apps) {
            archive.extractHistory(app, incoming.resolve(app));
        }
        String bundles = apps.stream().map(History::bundle).collect(Collectors.joining(" "));
        try {
            // A transient stop, so that a controller that dies now starts with its apps running.
            controller.console("bundle:stop -t " + bundles);
            for (String app : apps) {
                swap(app, incoming.resolve(app));
            }
        } finally {
            controller.console("bundle:start " + bundles);
        }
        Folders.delete(incoming);
        return apps;
    }

    Path previous() {
        return controller.base().resolve("oko-data.before-restore");
    }

    private void swap(String app, Path incoming) throws IOException {
        Path live = Files.createDirectories(folder()).resolve(app);
        if (Files.exists(live)) {
            Path kept = Folders.createPrivate(previous()).resolve(app);
            Folders.delete(kept);
            Files.move(live, kept);
        }
        Files.move(incoming, live);
    }

    private static String bundle(String app) {
        return "org.oko.oko-" + app + "-odl";
    }
}
