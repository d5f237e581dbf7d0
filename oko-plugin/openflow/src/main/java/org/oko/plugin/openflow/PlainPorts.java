package org.oko.plugin.openflow;

import com.google.common.util.concurrent.FutureCallback;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.MoreExecutors;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.oko.plugin.openflow.wire.Dialect;
import org.oko.plugin.openflow.wire.Reply;
import org.oko.plugin.openflow.wire.Wire;
import org.opendaylight.mdsal.binding.api.RpcService;
import org.opendaylight.openflowjava.protocol.api.connection.DeviceRequestFailedException;
import org.opendaylight.openflowjava.protocol.api.extensibility.OFSerializer;
import org.opendaylight.openflowjava.protocol.api.keys.ExperimenterIdTypeSerializerKey;
import org.opendaylight.openflowjava.protocol.api.util.EncodeConstants;
import org.opendaylight.openflowjava.protocol.spi.connection.SwitchConnectionProvider;
import org.opendaylight.openflowplugin.extension.api.ConverterExtensionKey;
import org.opendaylight.openflowplugin.extension.api.ConverterMessageToOFJava;
import org.opendaylight.openflowplugin.extension.api.ExtensionConvertorData;
import org.opendaylight.openflowplugin.extension.api.OpenFlowPluginExtensionRegistratorProvider;
import org.opendaylight.openflowplugin.extension.api.TypeVersionKey;
import org.opendaylight.yang.gen.v1.urn.oko.openflow.rev261225.FilterProgKey;
import org.opendaylight.yang.gen.v1.urn.oko.openflow.rev261225.send.experimenter.input.experimenter.message.of.choice.OkoProbe;
import org.opendaylight.yang.gen.v1.urn.oko.openflow.rev261225.send.experimenter.input.experimenter.message.of.choice.OkoProbeBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.experimenter.message.service.rev151020.SendExperimenter;
import org.opendaylight.yang.gen.v1.urn.opendaylight.experimenter.message.service.rev151020.SendExperimenterInputBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.inventory.rev130819.NodeId;
import org.opendaylight.yang.gen.v1.urn.opendaylight.inventory.rev130819.NodeRef;
import org.opendaylight.yang.gen.v1.urn.opendaylight.inventory.rev130819.Nodes;
import org.opendaylight.yang.gen.v1.urn.opendaylight.inventory.rev130819.nodes.Node;
import org.opendaylight.yang.gen.v1.urn.opendaylight.inventory.rev130819.nodes.NodeKey;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.common.types.rev130731.ExperimenterId;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.protocol.rev130731.experimenter.core.ExperimenterDataOfChoice;
import org.opendaylight.yangtools.binding.DataObjectIdentifier;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.common.Empty;
import org.opendaylight.yangtools.yang.common.RpcError;
import org.opendaylight.yangtools.yang.common.RpcResult;
import org.opendaylight.yangtools.yang.common.Uint32;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** The two things that the plugin does on the ordinary ports: it probes each switch, and keeps filtered flows away. */
@Component(service = PlainPorts.class, immediate = true)
public final class PlainPorts {
    private static final Uint32 DIALECT = Uint32.valueOf(Wire.DIALECT);
    private static final ExperimenterIdTypeSerializerKey<ExperimenterDataOfChoice> PROBE_KEY =
        new ExperimenterIdTypeSerializerKey<>(EncodeConstants.OF_VERSION_1_3, DIALECT,
            Dialect.DumpMaps.PROBE.subtype(), ExperimenterDataOfChoice.class);

    private final SendExperimenter sendExperimenter;
    private final List<Registration> registrations;

    private record ProbeBody() implements ExperimenterDataOfChoice {
        @Override
        public Class<ProbeBody> implementedInterface() {
            return ProbeBody.class;
        }
    }

    private record ProbeConverter() implements ConverterMessageToOFJava<OkoProbe, ProbeBody, ExtensionConvertorData> {
        @Override
        public ProbeBody convert(OkoProbe probe, ExtensionConvertorData data) {
            return new ProbeBody();
        }

        @Override
        public ExperimenterId getExperimenterId() {
            return new ExperimenterId(DIALECT);
        }

        @Override
        public Uint32 getType() {
            return Uint32.valueOf(Dialect.DumpMaps.PROBE.subtype());
        }
    }

    @Activate
    public PlainPorts(@Reference RpcService rpcs, @Reference OpenFlowPluginExtensionRegistratorProvider extensions) {
        sendExperimenter = rpcs.getRpc(SendExperimenter.class);
        var converters = extensions.getExtensionConverterRegistrator();
        registrations = List.of(
            converters.registerMessageConvertor(new TypeVersionKey<>(OkoProbe.class, EncodeConstants.OF_VERSION_1_3),
                new ProbeConverter()),
            // The Oko port strips the extension first. Anywhere else the flow would be installed without its filter.
            converters.registerMatchConvertor(
                new ConverterExtensionKey<>(FilterProgKey.VALUE, EncodeConstants.OF_VERSION_1_3), extension -> {
                    throw new IllegalArgumentException("a flow with filter-prog needs a switch on the Oko port");
                }));
    }

    @Deactivate
    void close() {
        registrations.forEach(Registration::close);
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    void addProvider(SwitchConnectionProvider provider) {
        provider.registerExperimenterMessageSerializer(PROBE_KEY,
            (OFSerializer<ProbeBody>) (body, out) -> Dialect.DumpMaps.PROBE.writePayload(out));
    }

    void removeProvider(SwitchConnectionProvider provider) {
        provider.unregisterSerializer(PROBE_KEY);
    }

    /** Whether the switch answers the probe as an Oko switch does. */
    CompletableFuture<Boolean> probe(NodeId node) {
        CompletableFuture<Boolean> isOko = new CompletableFuture<>();
        var path = DataObjectIdentifier.builder(Nodes.class).child(Node.class, new NodeKey(node)).build();
        Futures.addCallback(sendExperimenter.invoke(new SendExperimenterInputBuilder().setNode(new NodeRef(path))
            .setExperimenterMessageOfChoice(new OkoProbeBuilder().setOkoProbe(Empty.value()).build()).build()),
            new FutureCallback<RpcResult<?>>() {
                @Override
                public void onSuccess(RpcResult<?> result) {
                    isOko.complete(result.getErrors().stream().anyMatch(PlainPorts::showsOko));
                }

                @Override
                public void onFailure(Throwable failure) {
                    isOko.completeExceptionally(failure);
                }
            }, MoreExecutors.directExecutor());
        return isOko;
    }

    private static boolean showsOko(RpcError error) {
        return error.getCause() instanceof DeviceRequestFailedException failed && new Reply.Refusal(
            failed.getError().getType().toJava(), failed.getError().getCode().toJava(), "").showsOko();
    }
}
