package org.oko.tenants.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Leaves;
import org.oko.bpf.BpfObject;
import org.oko.plugin.admin.maps.MapDescription;
import org.oko.plugin.api.BulkId;
import org.oko.tenants.model.Direction;
import org.oko.tenants.model.Holding;
import org.oko.tenants.model.KeptEntries;
import org.oko.tenants.model.TenantProgram;
import org.oko.tenants.stage.StagePlan;
import org.oko.tenants.stage.Standings;

/** The RPCs for a tenant's programs. */
final class ProgramApi {
    /** A macro. */
    record Define(String name, String value) { }

    /** The input of each RPC that changes a program. */
    record Load(String tenant, String name, @Nullable String source, byte @Nullable [] elf,
            @JsonProperty("define") List<Define> defines, @Nullable Direction direction,
            TenantProgram.@Nullable Verdict onMatch, boolean dropKept) { }

    private final Holdings holdings;
    private final Standings standings;
    private final Admission admission;

    ProgramApi(Holdings holdings, Standings standings, Admission admission) {
        this.holdings = holdings;
        this.standings = standings;
        this.admission = admission;
    }

    Holding load(Load request) {
        return holdings.change(request.tenant(), tenant -> {
            Admission.Admitted admitted = admission.admit(tenant, request);
            TenantProgram fresh = new TenantProgram(request.name(), Direction.INBOUND, TenantProgram.Verdict.DROP,
                BulkId.of(admitted.object()).text(),
                admitted.upstreamObject().map(elf -> BulkId.of(elf).text()).orElse(null), admitted.instructions(),
                admitted.mapBytes(), null);
            Optional<TenantProgram> old = holdings.of(request.tenant()).findProgram(request.name());
            return Holdings.Change.of(old, old.map(was -> fresh.attached(was.direction(), was.onMatch())).orElse(fresh)
                    .attached(request.direction(), request.onMatch()),
                old.map(was -> KeptEntries.of(was, holdings::content)).orElse(KeptEntries.NONE)
                    .carriedTo(BpfObject.parse(admitted.object()), request.dropKept()),
                Stream.concat(Stream.of(admitted.object()), admitted.upstreamObject().stream()).toList());
        });
    }

    Holding attach(Load request) {
        return holdings.change(request.tenant(), tenant -> new Holdings.Change(holding ->
            holding.with(holding.program(request.name()).attached(request.direction(), request.onMatch())), List.of()));
    }

    Holding unload(Load request) {
        return holdings.change(request.tenant(), tenant ->
            new Holdings.Change(holding -> holding.without(holding.program(request.name()).name()), List.of()));
    }

    Leaves list(Caller caller) {
        Holding holding = holdings.of(caller.tenant());
        Map<String, Long> matched = standings.matched(caller.tenant());
        return Leaves.of("program", holding.programs().stream().map(program -> Leaves.of("name", program.name())
            .with("direction", program.direction()).with("on-match", program.onMatch())
            .with("instructions", program.instructions()).with("map-bytes", program.mapBytes())
            .with("kept-entries", KeptEntries.of(program, holdings::content).size())
            .with("matched", matched.get(StagePlan.nameOf(program)))
            .with("map", MapDescription.of(BpfObject.parse(holdings.content(program.object()))))).toList());
    }
}
