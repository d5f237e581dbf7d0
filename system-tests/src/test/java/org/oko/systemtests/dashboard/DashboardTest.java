package org.oko.systemtests.dashboard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Controller;
import org.oko.tools.run.Installation;

/** Runs the specs of {@code dashboard/src/test/ts} in Chromium, against the shared controller. */
class DashboardTest {
    private static final String SPEC = ".spec.ts";
    /** The one spec that runs after the scene, on a controller without config. */
    private static final String EMPTY = "empty";

    private static Controller controller;
    private static Scene scene;

    @BeforeAll
    static void connectASwitch() {
        controller = SharedController.get();
        scene = new Scene(controller);
    }

    @AfterAll
    static void removeConfigAndSwitch() {
        scene.close();
    }

    @TestFactory
    Stream<DynamicTest> everyPageWorksWithABusySwitchAndWithout(@TempDir Path folder) throws IOException {
        List<String> specs;
        try (Stream<Path> files = Files.list(Browser.DASHBOARD.resolve("src/test/ts"))) {
            specs = files.map(file -> file.getFileName().toString()).filter(name -> name.endsWith(SPEC))
                .map(name -> name.replace(SPEC, "")).filter(name -> !name.equals(EMPTY))
                .filter(name -> name.matches(Installation.environment("OKO_SPECS").orElse(".*"))).sorted().toList();
        }
        assertThat(specs).isNotEmpty();
        Path capture = Traffic.capture(folder.resolve("downloads.pcap"));
        Map<String, String> facts = Map.of("OKO_SWITCH", scene.switchId(), "OKO_SINCE", Instant.now().toString(),
            "OKO_MARKUP", Scene.MARKUP, "OKO_CAPTURE", capture.toString(),
            "OKO_SECOND_SWITCH", scene.secondSwitchId(),
            "OKO_BURSTS", Traffic.bursts(folder.resolve("bursts.pcap")).toString());
        scene.start();
        return Stream.concat(specs.stream().map(spec -> dynamicTest(spec, () -> run(spec, facts))),
            Stream.of(dynamicTest(EMPTY, () -> {
                scene.close();
                run(EMPTY, Map.of());
            })));
    }

    private static void run(String spec, Map<String, String> facts) {
        try (Browser browser = Browser.run(spec + ".spec", controller, facts)) {
            browser.assertPasses();
        }
    }
}
