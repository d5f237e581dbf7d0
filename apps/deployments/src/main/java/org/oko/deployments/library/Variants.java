package org.oko.deployments.library;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Target;
import org.oko.bpf.Verifier;
import org.oko.deployments.model.Parameter;
import org.oko.plugin.admin.maps.BadInput;

/** The verified, loadable form of an object for one target and one set of parameters. Results are kept. */
public final class Variants {
    private static final long CACHE_BYTES = 32 << 20;

    private record Key(String hash, Target target, Map<String, Long> constants) {
    }

    private final Cache<Key, BpfObject> prepared = CacheBuilder.newBuilder().maximumWeight(CACHE_BYTES)
        .weigher((Key key, BpfObject object) -> object.elf().length).build();

    /** Refuses an unsafe program, an unknown parameter and a value that does not fit. */
    public BpfObject prepare(byte[] elf, Target target, List<Parameter> parameters) {
        Map<String, Long> constants = parameters.stream().collect(Collectors.toMap(Parameter::name, Variants::number));
        Key key = new Key(BpfObject.hash(elf), target, constants);
        BpfObject object = prepared.getIfPresent(key);
        if (object == null) {
            object = BadInput.refusing(() -> {
                BpfObject parsed = BpfObject.parse(elf);
                return Verifier.prepare(constants.isEmpty() ? parsed : parsed.withConstants(constants), target);
            });
            prepared.put(key, object);
        }
        return object;
    }

    private static long number(Parameter parameter) {
        String text = parameter.value().toLowerCase(Locale.ROOT);
        try {
            if (text.startsWith("0x")) {
                return Long.parseUnsignedLong(text.substring(2), 16);
            }
            return text.startsWith("-") ? Long.parseLong(text) : Long.parseUnsignedLong(text);
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException(
                "parameter '" + parameter.name() + "' must be an integer, not '" + parameter.value() + "'", e);
        }
    }
}
