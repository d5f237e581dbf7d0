package org.oko.vswitch.kernel;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.oko.bpf.MapDef;
import org.oko.vswitch.datapath.DatapathException;

/** How much of the kernel's memory the programs' maps may take. It cannot be swapped out or reclaimed. */
record MapBudget(long bytes) {
    /** The given bytes, or for 0 half of the memory that the machine, or this process's control group, has. */
    static MapBudget of(long given) throws IOException {
        if (given > 0) {
            return new MapBudget(given);
        }
        long memory =
            Long.parseLong(Files.readAllLines(Path.of("/proc/meminfo")).getFirst().replaceAll("\\D", "")) << 10;
        for (String line : Files.readAllLines(Path.of("/proc/self/cgroup"))) {
            Path group = line.startsWith("0::") ? Path.of("/sys/fs/cgroup" + line.substring(3)) : null;
            for (; group != null; group = group.getParent()) {
                Path limit = group.resolve("memory.max");
                String text = Files.isReadable(limit) ? Files.readString(limit).strip() : "";
                memory = text.matches("\\d{1,18}") ? Math.min(memory, Long.parseLong(text)) : memory;
            }
        }
        return new MapBudget(memory / 2);
    }

    /** The prefix bytes are those of new contents for prefix maps, which count beside the old. */
    void require(Collection<KernelMap> open, List<MapDef> added, long prefixBytes) throws DatapathException {
        long used = open.stream().mapToLong(KernelMap::charged).sum();
        long needed = added.stream().mapToLong(KernelMap::fullSize).sum();
        if (needed > 0 && used + needed > bytes) {
            MapDef largest = added.stream().max(Comparator.comparingLong(KernelMap::fullSize)).orElseThrow();
            throw new DatapathException(("The maps need %d MiB of kernel memory when full, the largest being '%s', and "
                + "%d of the switch's %d MiB are taken. Make them smaller, or give the switch a larger --map-memory")
                .formatted(mebibytes(needed), largest.name(), mebibytes(used), mebibytes(bytes)));
        }
        if (prefixBytes > 0 && used + needed + PrefixTree.bytesFor(prefixBytes) > bytes) {
            throw new DatapathException(("The new prefixes need %d MiB of kernel memory, and %d of the switch's %d MiB "
                + "are taken. Make the sets smaller, or give the switch a larger --map-memory")
                .formatted(mebibytes(PrefixTree.bytesFor(prefixBytes)), mebibytes(used + needed), mebibytes(bytes)));
        }
    }

    private static long mebibytes(long bytes) {
        return Math.ceilDiv(bytes, 1 << 20);
    }
}
