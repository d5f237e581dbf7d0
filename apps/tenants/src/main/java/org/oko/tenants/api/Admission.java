package org.oko.tenants.api;

import java.util.Optional;
import java.util.stream.Collectors;
import org.oko.app.Futures;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Helper;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.bpf.Target;
import org.oko.bpf.Verifier;
import org.oko.compiler.client.CompilerClient;
import org.oko.compiler.client.CompilerException;
import org.oko.plugin.admin.maps.BadInput;
import org.oko.tenants.model.Tenant;

/** Compiles and verifies a tenant's program, and says what it would take of the quotas. */
final class Admission {
    private static final int MAX_OBJECT = 512 << 10;
    /** What Linux spends on an entry of a hash map beside its key and value. */
    private static final int HASH_ENTRY = 64;

    /** The object for upstream Oko is absent if that cannot run the program. */
    record Admitted(byte[] object, Optional<byte[]> upstreamObject, long instructions, long mapBytes) { }

    private final CompilerClient compiler;

    Admission(CompilerClient compiler) {
        this.compiler = compiler;
    }

    Admitted admit(Tenant tenant, ProgramApi.Load request) {
        if ((request.source() == null) == (request.elf() == null)) {
            throw new IllegalArgumentException("give exactly one of 'source' and 'elf'");
        }
        if (request.elf() != null && !request.defines().isEmpty()) {
            throw new IllegalArgumentException("'define' applies only to C source");
        }
        BpfObject object = build(request, Target.EXTENDED);
        if (object.helpers().anyMatch(Helper.PRINTF::equals)) {
            throw new IllegalArgumentException("a tenant's program may not call oko_printf, which writes to the "
                + "operator's log; report through an OKO_QUEUE instead");
        }
        if (object.maps().stream().anyMatch(map -> map.type() == MapType.PREFIX)) {
            throw new IllegalArgumentException("a tenant's program may not have a prefix map; use a hash, or rules");
        }
        if (tenant.prefixes().isEmpty() && object.helpers().anyMatch(Helper.ANSWER::equals)) {
            throw new IllegalArgumentException("an answer must come from an address of the tenant's, and it has none");
        }
        Optional<byte[]> upstream;
        try {
            upstream = Optional.of(object).filter(own -> own.helpers().allMatch(Helper::isBasic))
                .map(own -> build(request, Target.UPSTREAM).elf());
        } catch (IllegalArgumentException e) {
            upstream = Optional.empty();
        }
        return new Admitted(object.elf(), upstream, Math.max(object.proof().longestRun(), object.code().size()),
            object.maps().stream().mapToLong(Admission::bytes).sum());
    }

    private BpfObject build(ProgramApi.Load request, Target target) {
        byte[] elf = Optional.ofNullable(request.elf()).orElseGet(() -> compile(request, target));
        if (elf.length > MAX_OBJECT) {
            throw new IllegalArgumentException("the object has " + elf.length + " bytes, and the limit is "
                + MAX_OBJECT);
        }
        return BadInput.refusing(() -> Verifier.prepare(BpfObject.parse(elf), target));
    }

    private byte[] compile(ProgramApi.Load request, Target target) {
        try {
            return Futures.await(compiler.compileC(request.name() + ".c", request.source(), request.defines().stream()
                .collect(Collectors.toMap(ProgramApi.Define::name, ProgramApi.Define::value)), target)).object().elf();
        } catch (CompilerException e) {
            // The cause names the operator's sidecars.
            throw e.badInput() ? new IllegalArgumentException(e.getMessage(), e)
                : new UnavailableException("the compiler is not available; try again, or give an object", e);
        }
    }

    private static long bytes(MapDef map) {
        return (long) map.maxEntries() * switch (map.type()) {
            case HASH -> map.keySize() + map.valueSize() + HASH_ENTRY;
            case EXPIRING_HASH -> 2 * map.keySize() + map.valueSize() + HASH_ENTRY;
            case ARRAY, QUEUE, PREFIX -> Math.ceilDiv(map.valueSize(), Long.BYTES) * Long.BYTES;
            case BLOOM_FILTER, COUNT_MIN -> Integer.BYTES * map.hashFunctions();
        };
    }
}
