package org.oko.systemtests.product;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.tools.run.Folders;
import org.oko.tools.run.Installation;

/** Imports point one way, in the bundles that the distribution really holds. */
class ArchitectureTest {
    private static final String[] LIBRARIES = {"org.oko.bpf..", "org.oko.packet..", "org.oko.p0f..",
        "org.oko.pipeline..", "org.oko.app.."};
    private static final String[] APPS = {"org.oko.antiddos..", "org.oko.firewall..", "org.oko.dapper..",
        "org.oko.deployments..", "org.oko.sets..", "org.oko.tenants.."};
    private static final String[] CONTAINER = {"org.opendaylight..", "org.osgi..", "org.apache.karaf.."};

    private static JavaClasses bundles;

    @BeforeAll
    static void read() throws IOException {
        List<JarFile> jars = new ArrayList<>();
        for (var file : Folders.files(Installation.karafHome().resolve("system/org/oko"))) {
            if (file.toString().endsWith(".jar")) {
                jars.add(new JarFile(file.toFile()));
            }
        }
        bundles = new ClassFileImporter().withImportOption(location -> location.contains("!/org/oko/"))
            .importJars(jars);
        assertThat(bundles.containPackage("org.oko.plugin.impl")).isTrue();
    }

    @Test
    void librariesKnowNothingAboveThem() {
        forbid(LIBRARIES, CONTAINER);
        forbid(LIBRARIES, APPS);
        forbid(LIBRARIES, "org.oko.plugin..", "org.oko.compiler..");
    }

    @Test
    void thePluginKnowsNoApp() {
        forbid(new String[] {"org.oko.plugin.."}, APPS);
    }

    @Test
    void theHostAndWhatRunsOnItUseOnlyThePluginsApi() {
        forbid(new String[] {"org.oko.plugin.host..", "org.oko.plugin.admin..", "org.oko.deployments..",
            "org.oko.sets..", "org.oko.tenants.."},
            "org.oko.plugin.impl..", "org.oko.plugin.openflow..", "org.oko.plugin.web..");
        forbid(new String[] {"org.oko.plugin.events.."}, "org.oko.plugin.impl..", "org.oko.plugin.openflow..");
        forbid(new String[] {"org.oko.plugin.host.."}, "org.oko.plugin.admin..", "org.oko.plugin.events..");
        assertThat(bundles.containPackage("org.oko.plugin.testkit")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"org.oko.antiddos", "org.oko.firewall", "org.oko.dapper"})
    void anAppUsesOnlyItsCoreAndThePluginsApi(String app) {
        String[] whole = {app + ".."};
        forbid(whole, Stream.of(APPS).filter(other -> !other.startsWith(app)).toArray(String[]::new));
        forbid(whole, "org.oko.plugin.impl..", "org.oko.plugin.openflow..", "org.oko.plugin.admin..",
            "org.opendaylight.openflow..", "org.opendaylight.openflowplugin..", "org.opendaylight.openflowjava..");
        String[] core = {app + ".core.."};
        forbid(core, CONTAINER);
        forbid(core, app + ".odl..", "org.oko.plugin..");
    }

    @Test
    void theControllerImportsNeitherTheSwitchNorTheCompiler() {
        forbid(new String[] {"org.oko.."}, "org.oko.vswitch..", "org.oko.tools..", "org.oko.lab..",
            "org.oko.compiler.core..", "org.oko.compiler.server..");
    }

    @Test
    void noCircleOfClassesSpansTwoPackagesOfTheLibraries() {
        Map<String, Set<String>> uses = new HashMap<>();
        bundles.that(resideInAnyPackage(LIBRARIES)).forEach(type -> type.getDirectDependenciesFromSelf().forEach(use ->
            uses.computeIfAbsent(outermost(type), any -> new HashSet<>()).add(outermost(use.getTargetClass()))));
        assertThat(uses.get("org.oko.bpf.BpfObject")).contains("org.oko.bpf.verify.Analysis");
        assertThat(uses.keySet().stream().flatMap(from -> uses.get(from).stream()
            .filter(to -> !packageOf(to).equals(packageOf(from)) && reaches(uses, to, from, new HashSet<>()))
            .map(to -> from + " -> " + to))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"lib/bpf/target/oko-bpf.jar", "switch/target/oko-switch.jar"})
    void theProductsJarsHoldNothingOfTheLab(String file) throws IOException {
        try (var jar = new JarFile(Installation.root().resolve(file).toFile())) {
            assertThat(jar.stream().map(JarEntry::getName)).isNotEmpty()
                .noneMatch(entry -> entry.matches("org/oko/(bpf/random|vswitch/client|lab)/.*class"));
        }
    }

    private static boolean reaches(Map<String, Set<String>> uses, String from, String goal, Set<String> seen) {
        return from.equals(goal) || seen.add(from)
            && uses.getOrDefault(from, Set.of()).stream().anyMatch(next -> reaches(uses, next, goal, seen));
    }

    private static String outermost(JavaClass type) {
        return type.getBaseComponentType().getName().replaceFirst("\\$.*", "");
    }

    private static String packageOf(String name) {
        return name.replaceFirst("[^.]*$", "");
    }

    private static void forbid(String[] from, String... to) {
        noClasses().that().resideInAnyPackage(from).should().dependOnClassesThat().resideInAnyPackage(to)
            .check(bundles);
    }
}
