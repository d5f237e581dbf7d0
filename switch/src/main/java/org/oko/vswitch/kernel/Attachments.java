package org.oko.vswitch.kernel;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.oko.vswitch.kernel.sys.Handle;
import org.oko.vswitch.kernel.sys.KernelException;
import org.oko.vswitch.kernel.sys.Link;
import org.oko.vswitch.kernel.sys.Posix;
import org.oko.vswitch.kernel.sys.ProgramHandle;
import org.oko.vswitch.netlink.Device;
import org.oko.vswitch.netlink.Network;
import org.oko.vswitch.ports.PortPrograms;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The programs on the interfaces: links, or clsact filters on a kernel without links at TC. Each has a pin that is
 * named after its place and interface, and another pin notes that we made an interface promiscuous, so that any later
 * agent can take all of it over or undo it.
 */
final class Attachments implements AutoCloseable {
    static final String LINK = "link-";

    private static final Logger LOG = LoggerFactory.getLogger(Attachments.class);
    private static final String FILTER = "filter-";
    private static final String PROMISCUOUS = "promiscuous-";
    private static final Map<Link.Place, String> LABELS =
        Map.of(Link.Place.XDP, "xdp-", Link.Place.INGRESS, "tc-", Link.Place.EGRESS, "egress-");

    private final Pins pins;
    private final Network network;
    private final String namespace = Posix.namespace() + "-";
    /** By the name of its pin: a link, or the program of a filter or a note. */
    private final Map<String, Handle> held = new HashMap<>();

    Attachments(Pins pins, Network network) throws IOException {
        this.pins = pins;
        this.network = network;
    }

    /** Takes the program over. If the last agent had one there, no packet finds the place empty. */
    void attach(Link.Place place, Device device, ProgramHandle program) {
        if (place != Link.Place.XDP && Link.programsAt(place, device.index()).isEmpty()) {
            network.clsact().attach(device, place, program);
            keep(name(FILTER, place, device), program.again());
            return;
        }
        String name = name(LINK, place, device);
        Optional<Link> old = Optional.ofNullable((Link) held.remove(name)).or(() -> pins.find(name).map(Link::open));
        if (old.isPresent() && old.get().replace(program)) {
            held.put(name, old.get());
            pins.claim(name);
            return;
        }
        old.ifPresent(Link::close);
        if (place == Link.Place.XDP && device.xdpProgram() != 0) {
            PortPrograms.evict(network, device, Set.of());
        }
        keep(name, Link.attach(place, program, device.name(), device.index()));
    }

    /** Any program can stand as the note. It is called again if somebody else, such as an earlier switch, undoes it. */
    void makePromiscuous(Device device, ProgramHandle program) {
        String note = noteOf(device);
        if (!device.has(Device.PROMISCUOUS) || pins.find(note).isPresent()) {
            keep(note, program.again());
            network.setFlag(device, Device.PROMISCUOUS, true);
        }
    }

    void release(Device device) {
        for (Link.Place place : Link.Place.values()) {
            Stream.of(LINK, FILTER).map(kind -> name(kind, place, device)).forEach(this::undo);
        }
        undo(noteOf(device));
    }

    /** Undoes what earlier agents did and this one has not taken over. */
    void dropUnclaimed() {
        // Programs come off before the array that they jump through is emptied.
        List<String> names = pins.unclaimed();
        names.forEach(this::undo);
        names.forEach(pins::remove);
    }

    void detach() {
        List.copyOf(held.keySet()).forEach(this::undo);
        dropUnclaimed();
        pins.removeAll();
    }

    @Override
    public void close() {
        held.values().forEach(Handle::close);
    }

    private void keep(String name, Handle handle) {
        Optional.ofNullable(held.put(name, handle)).ifPresent(Handle::close);
        pins.put(name, handle);
    }

    private void undo(String name) {
        boolean here = name.contains("-" + namespace);
        if (!name.startsWith(LINK) && !(here && (name.startsWith(FILTER) || name.startsWith(PROMISCUOUS)))) {
            return;
        }
        Optional<Handle> found = Optional.ofNullable(held.remove(name))
            .or(() -> pins.find(name).map(pin -> name.startsWith(LINK) ? Link.open(pin) : ProgramHandle.open(pin)));
        if (found.isPresent()) {
            try (Handle handle = found.get()) {
                undo(name, name.substring(name.lastIndexOf('-') + 1), handle);
            } catch (KernelException e) {
                if (e.errno() != KernelException.ENODEV) {
                    throw e;
                }
                LOG.debug("The interface of {} has gone", name);
            }
            pins.remove(name);
        }
    }

    private void undo(String name, String device, Handle handle) {
        if (handle instanceof Link link) {
            link.detach();
        } else if (name.startsWith(FILTER)) {
            Link.Place side = name.contains(LABELS.get(Link.Place.EGRESS)) ? Link.Place.EGRESS : Link.Place.INGRESS;
            // Another switch may have taken the port since.
            if (network.clsact().programAt(Integer.parseInt(device), side) == ((ProgramHandle) handle).id()) {
                network.clsact().detach(Integer.parseInt(device), side);
            }
        } else {
            network.device(new String(HexFormat.of().parseHex(device), StandardCharsets.UTF_8))
                .ifPresent(found -> network.setFlag(found, Device.PROMISCUOUS, false));
        }
    }

    private String name(String kind, Link.Place place, Device device) {
        return kind + LABELS.get(place) + namespace + device.index();
    }

    /** Names in the BPF file system cannot have dots, and those of interfaces can. */
    private String noteOf(Device device) {
        return PROMISCUOUS + namespace + HexFormat.of().formatHex(device.name().getBytes(StandardCharsets.UTF_8));
    }
}
