package org.oko.vswitch.kernel;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.oko.vswitch.kernel.sys.Hook;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.Link;
import org.oko.vswitch.kernel.sys.ProgramHandle;
import org.oko.vswitch.kernel.sys.Wire;
import org.oko.vswitch.linux.NetworkDevice;
import org.slf4j.LoggerFactory;

/**
 * The programs on the interfaces. A link's pin is named after its hook and interface, and a second pin notes that we
 * made the interface promiscuous, so that any later agent can take both over or undo them.
 */
final class Attachments implements AutoCloseable {
    private static final String LINK = "link-";
    private static final String PROMISCUOUS = "promiscuous-";

    private final Pins pins;
    private final Wire wire;
    /** Names and indexes of interfaces mean something only within one network namespace. */
    private final String namespace;
    private final List<Link> links = new ArrayList<>();
    private final Set<String> madePromiscuous = new HashSet<>();

    Attachments(Pins pins, Wire wire) throws IOException {
        this.pins = pins;
        this.wire = wire;
        namespace = Files.readSymbolicLink(Path.of("/proc/thread-self/ns/net")).toString().replaceAll("\\D", "") + "-";
    }

    /** Takes over the last agent's link if there is one, so that no packet finds the port without a program. */
    void attach(Hook hook, NetworkDevice device, ProgramHandle program) {
        String name = LINK + hook.label() + "-" + namespace + device.index();
        Optional<Link> old = pins.find(name).map(Link::open);
        if (old.isPresent() && old.get().replace(program)) {
            links.add(old.get());
            pins.claim(name);
        } else {
            old.ifPresent(Link::close);
            links.add(Link.attach(hook, program, device.name(), device.index()));
            pins.put(name, links.getLast());
        }
        String note = PROMISCUOUS + namespace + hex(device.name());
        if (wire.setPromiscuous(device.name(), true) || pins.find(note).isPresent()) {
            madePromiscuous.add(device.name());
            pins.put(note, program);
        }
    }

    /** Undoes what earlier agents did and this one has not taken over. */
    void dropUnclaimed() {
        for (String name : pins.unclaimed()) {
            if (name.startsWith(LINK)) {
                pins.find(name).map(Link::open).ifPresent(Link::detach);
            } else if (name.startsWith(PROMISCUOUS + namespace)) {
                restore(new String(HexFormat.of().parseHex(name.substring(name.lastIndexOf('-') + 1)),
                    StandardCharsets.UTF_8));
            }
            pins.remove(name);
        }
    }

    void detach() {
        links.forEach(Link::detach);
        links.clear();
        madePromiscuous.forEach(this::restore);
        madePromiscuous.clear();
        dropUnclaimed();
        pins.removeAll();
    }

    @Override
    public void close() {
        links.forEach(Link::close);
    }

    private void restore(String interfaceName) {
        try {
            wire.setPromiscuous(interfaceName, false);
        } catch (KernelException e) {
            LoggerFactory.getLogger(Attachments.class).debug("'{}' has gone: {}", interfaceName, e.getMessage());
        }
    }

    /** Names in the BPF file system cannot have dots, and those of interfaces can. */
    private static String hex(String name) {
        return HexFormat.of().formatHex(name.getBytes(StandardCharsets.UTF_8));
    }
}
