package org.oko.tools.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveFeaturesTest {
    private final Properties config = new Properties();

    @TempDir
    private Path base;

    @Test
    void aFeatureFromTheConsoleIsBootedUntilItIsUninstalledThere() throws IOException {
        config.setProperty("featuresBoot", "old-stock,odl-oko-plugin");
        writeState("'feature:blocklist/[1.0.0,1.0.0]',", ",'mvn:org.example/blocklist/1.0.0/xml/features'");
        start();
        assertThat(config).containsEntry("featuresBoot", "stock,odl-oko-plugin,blocklist")
            .containsEntry("featuresRepositories", "stock.xml,mvn:org.example/blocklist/1.0.0/xml/features");

        // The cache is dropped, and the boot that would fill it again is cut short.
        Folders.delete(base.resolve("data"));
        start();
        assertThat(config).containsEntry("featuresBoot", "stock,odl-oko-plugin,blocklist");

        config.setProperty("featuresBoot", "old-stock,odl-oko-plugin,blocklist");
        writeState("", "");
        start();
        assertThat(config).containsEntry("featuresBoot", "stock,odl-oko-plugin")
            .containsEntry("featuresRepositories", "stock.xml");
    }

    private void start() throws IOException {
        config.putAll(LiveFeatures.of(base, config).addedTo(List.of("stock", "odl-oko-plugin"), "stock.xml"));
    }

    /** In the form that Karaf 4.4.8 writes. */
    private void writeState(String feature, String repository) throws IOException {
        Path folder = Files.createDirectories(base.resolve("data/cache/org.eclipse.osgi/18/data"));
        Files.writeString(folder.resolve("state.json"), """
            {'bootDone':true,'features':{'root':[%s'feature:odl-oko-plugin/[1.0.0,1.0.0]',
              'feature:old-stock/[0,0.0.0]']},
             'repositories':['file:/srv/oko/controller/etc/aa5502d0-7c2b-4047-afb2-74dca3f5a011.xml'%s]}
            """.formatted(feature, repository).replace('\'', '"'));
    }
}
