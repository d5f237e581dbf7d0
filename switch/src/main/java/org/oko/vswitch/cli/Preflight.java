package org.oko.vswitch.cli;

import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import org.oko.vswitch.datapath.Datapath;
import org.oko.vswitch.datapath.DatapathException;
import org.oko.vswitch.datapath.DatapathProvider;
import org.oko.vswitch.kernel.TrialLoader;
import org.oko.vswitch.netlink.Device;
import org.oko.vswitch.netlink.Network;

/** {@code oko switch --preflight}: names what would stop a start, and changes nothing. */
final class Preflight {
    private static final String FOLDER = "bpf";

    /** A program that the kernel has taken, with what its verifier spent of 1,000,000. */
    record Loaded(String name, int verifiedInstructions) { }

    record Report(boolean ok, List<String> problems, List<Loaded> programs) { }

    private Preflight() {
    }

    /** On the kernel datapath it also loads the programs that are bundled, and those in the files. */
    static Report run(DatapathProvider provider, DatapathProvider.Config config, List<Path> files) throws IOException {
        Map<String, byte[]> objects = bundled();
        for (Path file : files) {
            objects.put(file.toString(), Files.readAllBytes(file));
        }
        List<String> problems = new ArrayList<>(provider.preflight(config));
        List<Loaded> loaded = new ArrayList<>();
        if (problems.isEmpty() && provider.kind() == Datapath.Kind.KERNEL) {
            try (TrialLoader loader = new TrialLoader(config)) {
                loaded.add(new Loaded("datapath", loader.loadDatapath()));
                objects.forEach((name, elf) -> {
                    try {
                        loaded.add(new Loaded(name, loader.load(elf)));
                    } catch (DatapathException e) {
                        problems.add(name + ": " + e.getMessage());
                    }
                });
            } catch (DatapathException e) {
                problems.add(e.getMessage());
            }
        }
        return new Report(problems.isEmpty(), problems, loaded);
    }

    /** These do not stop a start, because they can be put right while the switch runs. */
    static List<String> warnings(DatapathProvider.Config config) {
        try (Network network = new Network()) {
            List<Device> named = network.devices().stream().filter(one -> config.interfaces().contains(one.name()))
                .toList();
            List<String> warnings = new ArrayList<>();
            named.stream().filter(device -> device.has(Device.UP) && !device.hasCarrier())
                .forEach(device -> warnings.add("'" + device.name() + "' has no link"));
            if (named.stream().map(Device::mtu).distinct().count() > 1) {
                warnings.add("the MTUs differ, so long frames will be lost: "
                    + new TreeMap<>(named.stream().collect(Collectors.toMap(Device::name, Device::mtu))));
            }
            return warnings;
        }
    }

    private static Map<String, byte[]> bundled() throws IOException {
        Map<String, byte[]> objects = new TreeMap<>();
        for (URL folder : Collections.list(Preflight.class.getClassLoader().getResources(FOLDER))) {
            if (folder.openConnection() instanceof JarURLConnection inJar) {
                JarFile jar = inJar.getJarFile();
                List<JarEntry> entries = jar.stream().filter(one -> one.getName().matches(FOLDER + "/.+\\.o")).toList();
                for (JarEntry entry : entries) {
                    try (InputStream in = jar.getInputStream(entry)) {
                        objects.put(entry.getName().substring(FOLDER.length() + 1), in.readAllBytes());
                    }
                }
            } else {
                try (DirectoryStream<Path> files =
                        Files.newDirectoryStream(Path.of(URI.create(folder.toString())), "*.o")) {
                    for (Path file : files) {
                        objects.put(file.toFile().getName(), Files.readAllBytes(file));
                    }
                }
            }
        }
        return objects;
    }
}
