package org.oko.vswitch.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.cli.BadInputException;
import org.oko.vswitch.netlink.Device;
import org.oko.vswitch.netlink.Network;
import org.oko.vswitch.ports.Selector;
import org.oko.vswitch.store.SavedTable;

/**
 * The datapath id of a switch that was given none: the address of the first interface that it names. A virtual
 * interface gets a new address each time that it is made, and any may be missing, so the id is saved.
 */
final class SwitchIdentity {
    private static final String FILE = "identity";
    private static final int ADDRESS_BITS = 48;

    private final @Nullable Path state;
    private final String key;
    private final long id;

    SwitchIdentity(List<String> interfaces, @Nullable Path state) throws IOException {
        this.state = state;
        Optional<String> first = interfaces.stream().filter(name -> !new Selector(name).isPattern()).findFirst();
        if (first.isEmpty() && state == null) {
            throw new BadInputException("a switch with only patterns for ports needs --dpid or --state");
        }
        key = first.orElse("*");
        Optional<Long> saved = Optional.ofNullable(new SavedTable(state, FILE).entries().get(key)).map(Long::valueOf);
        try (Network network = new Network()) {
            Optional<Device> device = first.flatMap(network::device);
            id = device.filter(found -> found.kind().isEmpty() || saved.isEmpty()).map(Device::mac).or(() -> saved)
                .orElseGet(() -> UUID.randomUUID().getLeastSignificantBits() & (1L << ADDRESS_BITS) - 1);
        }
    }

    long id() {
        return id;
    }

    /** Comes once the state directory is ours. */
    void save() throws IOException {
        new SavedTable(state, FILE).replace(Map.of(key, Long.toString(id)));
    }
}
