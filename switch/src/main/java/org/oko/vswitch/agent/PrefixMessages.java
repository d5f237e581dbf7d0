package org.oko.vswitch.agent;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.oko.bpf.BpfException;
import org.oko.packet.PrefixTable;
import org.oko.pipeline.PrefixContents;
import org.oko.vswitch.state.PrefixChange;
import org.oko.vswitch.state.Programs;
import org.oko.vswitch.state.SwitchMap;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.In;
import org.oko.vswitch.wire.Out;
import org.oko.vswitch.wire.Refusal;

/** Reads the payload of PREFIX_SET, and writes the items of PREFIX_LIST_REPLY. */
final class PrefixMessages {
    private static final int DIFFERENCE = 1;

    private PrefixMessages() {
    }

    static List<PrefixChange> read(In in, Programs programs) throws Refusal {
        List<PrefixChange> changes = new ArrayList<>();
        Set<SwitchMap> named = new HashSet<>();
        while (in.remaining() > 0) {
            SwitchMap map = programs.map(in.u16(), in.u16());
            if (!map.holdsPrefixes()) {
                throw ErrorCode.MAP_UNSUPPORTED.because("The " + map + " takes no prefixes");
            }
            if (!named.add(map)) {
                throw ErrorCode.MALFORMED.because("The " + map + " is given prefixes twice");
            }
            changes.add(readChange(in, map));
        }
        return changes;
    }

    static Stream<byte[]> list(Programs programs) {
        return programs.all().stream().filter(program -> !programs.refusals().containsKey(program.id()))
            .flatMap(program -> IntStream.range(0, program.maps().size())
                .filter(map -> program.maps().get(map).holdsPrefixes())
                .mapToObj(map -> new Out().u16(program.id()).u16(map).u64(program.maps().get(map).prefixes().digest())
                    .toBytes()));
    }

    private static PrefixChange readChange(In in, SwitchMap map) throws Refusal {
        boolean isDifference = (in.u16() & DIFFERENCE) != 0;
        long digest = in.skip(2).u64();
        byte[] bytes = in.bytes(in.u32());
        PrefixTable contents;
        try {
            contents = PrefixTable.fromBytes(bytes).xor(isDifference ? map.prefixes() : PrefixTable.EMPTY);
        } catch (IllegalArgumentException e) {
            throw ErrorCode.MALFORMED.because(e.getMessage());
        }
        if (contents.digest() != digest) {
            throw ErrorCode.WRONG_DIGEST.because("The %s would have the digest %016x, not %016x"
                .formatted(map, contents.digest(), digest));
        }
        try {
            PrefixContents.requireFit(map.def(), contents);
        } catch (BpfException e) {
            throw ErrorCode.MAP_FULL.because("The " + e.getMessage());
        }
        return new PrefixChange(map, contents, isDifference, bytes);
    }
}
