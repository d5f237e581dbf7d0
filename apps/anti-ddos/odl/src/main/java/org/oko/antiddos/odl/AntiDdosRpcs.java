package org.oko.antiddos.odl;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.oko.antiddos.core.model.AttackQuery;
import org.oko.antiddos.core.model.Kind;
import org.oko.antiddos.core.model.Names;
import org.oko.plugin.api.Rpcs;
import org.opendaylight.mdsal.binding.api.RpcProviderService;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.AddMitigation;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.AddMitigationInput;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.AddMitigationOutput;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.AddMitigationOutputBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.ApproveMitigation;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.ApproveMitigationOutputBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.GetAttackCapture;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.GetAttackCaptureOutputBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.ListAttacks;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.ListAttacksInput;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.ListAttacksOutput;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.ListAttacksOutputBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.ListMitigations;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.ListMitigationsOutputBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.WithdrawMitigation;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.WithdrawMitigationOutputBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.list.attacks.output.AttackBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.list.mitigations.output.MitigationBuilder;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.common.Uint32;

/** The RPCs of the model. */
record AntiDdosRpcs(AntiDdosService service) {
    Registration register(RpcProviderService provider) {
        return provider.registerRpcImplementations(
            (AddMitigation) input -> Rpcs.answer(() -> add(input)),
            (ApproveMitigation) input -> Rpcs.answer(() -> service.approve(Rpcs.required(input.getId(), "id"))
                .thenApply(done -> new ApproveMitigationOutputBuilder().build())),
            (WithdrawMitigation) input -> Rpcs.answer(() -> service.withdraw(Rpcs.required(input.getId(), "id"))
                .thenApply(done -> new WithdrawMitigationOutputBuilder().build())),
            (ListMitigations) input -> Rpcs.answer(() -> service.status().thenApply(status ->
                new ListMitigationsOutputBuilder().setMitigation(status.mitigations().stream()
                    .map(report -> new MitigationBuilder(Fields.of(report)).build()).toList()).build())),
            (ListAttacks) input -> Rpcs.answer(() -> attacks(input)),
            (GetAttackCapture) input -> Rpcs.answer(() -> service.capture(Rpcs.required(input.getId(), "id"))
                .thenApply(pcap -> new GetAttackCaptureOutputBuilder().setPcap(pcap).build())));
    }

    private CompletableFuture<AddMitigationOutput> add(AddMitigationInput input) {
        return service.add(Rpcs.required(input.getService(), "service"),
                Names.parse(Kind.class, input.getKind().getName()), input.getSignature(),
                input.getRateLimit() == null ? 0 : input.getRateLimit().getValue().toJava(),
                Duration.ofSeconds(input.getDuration().toJava()))
            .thenApply(report -> new AddMitigationOutputBuilder(Fields.of(report)).build());
    }

    private CompletableFuture<ListAttacksOutput> attacks(ListAttacksInput input) {
        var query = new AttackQuery(input.getService(), input.getAddress(), Fields.millis(input.getFrom(), 0),
            Fields.millis(input.getTo(), Long.MAX_VALUE));
        return service.attacks(query).thenApply(attacks -> new ListAttacksOutputBuilder()
            .setTotal(Uint32.valueOf(attacks.size()))
            .setAttack(attacks.stream().skip(input.getOffset().toJava()).limit(input.getLimit().toJava())
                .map(attack -> new AttackBuilder(Fields.of(attack)).build()).toList())
            .build());
    }
}
