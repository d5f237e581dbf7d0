package org.oko.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import org.oko.cli.FailedException;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;
import org.oko.tools.config.OfflineController;
import org.oko.tools.run.Folders;

/** Every app of the class path on one node without switches. A dry run commits nothing, so no app fetches or sends. */
public final class OfflineApps implements OfflineController {
    private final Path data = Folders.temporary("oko-check");
    private final TestCluster cluster = new TestCluster();
    private final TestNode node = cluster.node("offline", data);

    public OfflineApps() {
        Components.start(node, new LocalCompiler());
    }

    @Override
    public JsonNode call(String rpc, ObjectNode input) {
        try {
            return node.rpc("oko-config:" + rpc, input.toString());
        } catch (IllegalArgumentException e) {
            throw new FailedException(e.getMessage().replaceFirst("^[a-z-]+: ", ""), e);
        }
    }

    @Override
    public void close() {
        cluster.close();
        Folders.delete(data);
    }
}
