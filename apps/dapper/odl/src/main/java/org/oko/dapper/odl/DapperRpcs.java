package org.oko.dapper.odl;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.oko.dapper.core.diagnosis.Summary;
import org.oko.dapper.core.live.Config;
import org.oko.dapper.core.live.Dapper;
import org.oko.dapper.core.offline.Upload;
import org.oko.dapper.core.query.Export;
import org.oko.dapper.core.query.Overview;
import org.oko.dapper.core.query.Rollups;
import org.oko.plugin.api.Rpcs;
import org.opendaylight.mdsal.binding.api.RpcProviderService;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetCaptureDiagnosis;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetCaptureDiagnosisInput;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetCaptureDiagnosisOutput;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetCaptureDiagnosisOutputBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetExport;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetExportInput;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetExportOutput;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetExportOutputBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetFlow;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetFlowInput;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetFlowOutput;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetFlowOutputBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetOverview;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetOverviewOutput;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.GetOverviewOutputBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.ListFlows;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.ListFlowsInput;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.ListFlowsOutput;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.ListFlowsOutputBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.ListRollups;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.ListRollupsInput;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.ListRollupsOutput;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.ListRollupsOutputBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.TrackAddress;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.TrackAddressInput;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.TrackAddressOutput;
import org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.TrackAddressOutputBuilder;
import org.opendaylight.yangtools.concepts.Registration;

/** The RPCs of the module {@code oko-dapper}. */
final class DapperRpcs {
    private static final int PAGE = 50;
    private static final int SAMPLES = 600;
    private static final int EXPORTED = 20_000;

    private final Dapper dapper;
    private final Questions questions;
    private final Tracker tracker;
    private final Executor uploads;

    DapperRpcs(Dapper dapper, Questions questions, Tracker tracker, Executor uploads) {
        this.dapper = dapper;
        this.questions = questions;
        this.tracker = tracker;
        this.uploads = uploads;
    }

    Registration register(RpcProviderService rpcs) {
        return rpcs.registerRpcImplementations(
            (ListFlows) input -> Rpcs.answer(() -> list(input)),
            (GetFlow) input -> Rpcs.answer(() -> flow(input)),
            (GetOverview) input -> Rpcs.answer(this::overview),
            (ListRollups) input -> Rpcs.answer(() -> rollups(input)),
            (GetExport) input -> Rpcs.answer(() -> export(input)),
            (GetCaptureDiagnosis) input -> Rpcs.answer(() -> diagnose(input)),
            (TrackAddress) input -> Rpcs.answer(() -> track(input)));
    }

    private CompletableFuture<ListFlowsOutput> list(ListFlowsInput input) {
        long offset = Inputs.or(input.getOffset(), 0);
        return questions.list(Inputs.query(Inputs.filter(input), input, offset + Inputs.or(input.getCount(), PAGE)))
            .thenApply(answer -> new ListFlowsOutputBuilder().setTotal(Outputs.u32(answer.value().total()))
                .setIncomplete(Outputs.text(answer.caveat(answer.value().cutShort())))
                .setFlow(answer.value().flows().stream().skip(offset).map(Outputs::flow).toList()).build());
    }

    private CompletableFuture<GetFlowOutput> flow(GetFlowInput input) {
        return questions.flow(Rpcs.required(input.getId(), "id"), (int) Inputs.or(input.getMaxSamples(), SAMPLES))
            .thenApply(detail -> new GetFlowOutputBuilder().setSample(Outputs.samples(detail.samples()))
                .setFlow(new org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.get.flow.output.FlowBuilder(
                    Outputs.flow(detail.summary())).build()).build());
    }

    private CompletableFuture<GetOverviewOutput> overview() {
        return questions.overview().thenApply(answer -> {
            Overview now = answer.value();
            return new GetOverviewOutputBuilder().setEnabled(dapper.config().isPresent())
                .setLiveFlows(Outputs.u32(now.liveFlows())).setSlowFlows(Outputs.u32(now.slowest().total()))
                .setSlowBySender(Outputs.u32(now.slowBySender())).setSlowByNetwork(Outputs.u32(now.slowByNetwork()))
                .setSlowByReceiver(Outputs.u32(now.slowByReceiver()))
                .setSlowBelowKbps(Outputs.u32(slowBelowBps() / 1000)).setIncomplete(Outputs.text(answer.caveat(false)))
                .setFlow(now.slowest().flows().stream().map(flow ->
                    new org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.get.overview.output.FlowBuilder(
                        Outputs.flow(flow)).build()).toList()).build();
        });
    }

    private CompletableFuture<ListRollupsOutput> rollups(ListRollupsInput input) {
        Rollups.By by = Inputs.constant(Rollups.By.class, Rpcs.required(input.getBy(), "by"));
        return questions.rollups(new Rollups.Request(by, Inputs.filter(input))).thenApply(answer ->
            new ListRollupsOutputBuilder().setTotal(Outputs.u32(answer.value().groups().size()))
                .setIncomplete(Outputs.text(answer.caveat(answer.value().cutShort())))
                .setRollup(answer.value().groups().stream().skip(Inputs.or(input.getOffset(), 0))
                    .limit(Inputs.or(input.getCount(), PAGE)).map(Outputs::rollup).toList()).build());
    }

    private CompletableFuture<GetExportOutput> export(GetExportInput input) {
        long offset = Inputs.or(input.getOffset(), 0);
        boolean json = input.getFormat() == GetExportInput.Format.Json;
        return questions.list(Inputs.query(Inputs.filter(input), input, offset + EXPORTED)).thenApply(answer -> {
            List<Summary> flows = answer.value().flows().stream().skip(offset).toList();
            boolean cutShort = answer.value().cutShort() || answer.value().total() > offset + EXPORTED;
            return new GetExportOutputBuilder().setTotal(Outputs.u32(answer.value().total()))
                .setIncomplete(Outputs.text(answer.caveat(cutShort)))
                .setMediaType(json ? "application/json" : "text/csv")
                .setContent(json ? Export.json(flows) : Export.csv(flows)).build();
        });
    }

    private CompletableFuture<GetCaptureDiagnosisOutput> diagnose(GetCaptureDiagnosisInput input) {
        byte[] file = Rpcs.required(input.getCapture(), "capture");
        return CompletableFuture.supplyAsync(() -> Upload.diagnose(file, slowBelowBps()), uploads).thenApply(upload ->
            new GetCaptureDiagnosisOutputBuilder().setTotal(Outputs.u32(upload.flows()))
                .setFrames(Outputs.u64(upload.frames())).setIncomplete(Outputs.text(upload.incomplete()))
                .setFlow(upload.largest().stream().map(detail ->
                    new org.opendaylight.yang.gen.v1.urn.oko.dapper.rev261225.get.capture.diagnosis.output.FlowBuilder(
                        Outputs.flow(detail.summary())).setSample(Outputs.samples(detail.samples())).build()).toList())
                .build());
    }

    private CompletableFuture<TrackAddressOutput> track(TrackAddressInput input) {
        return tracker.track(Rpcs.required(input.getAddress(), "address").getValue(), Inputs.or(input.getMinutes(), 60))
            .thenApply(until -> new TrackAddressOutputBuilder().setUntil(Outputs.time(until.toEpochMilli())).build());
    }

    private long slowBelowBps() {
        return dapper.config().orElse(Config.DEFAULT).slowBelowBps();
    }
}
