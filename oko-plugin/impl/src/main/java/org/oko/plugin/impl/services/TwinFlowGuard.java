package org.oko.plugin.impl.services;

import org.oko.plugin.odl.mdsal.ConfigValidator;
import org.oko.plugin.openflow.FilterProg;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.inventory.rev130819.FlowCapableNode;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.inventory.rev130819.tables.Table;
import org.opendaylight.yang.gen.v1.urn.opendaylight.inventory.rev130819.Nodes;
import org.opendaylight.yang.gen.v1.urn.opendaylight.inventory.rev130819.nodes.Node;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflowplugin.extension.general.rev140714.general.extension.list.grouping.ExtensionList;
import org.opendaylight.yangtools.binding.DataObjectReference;
import org.opendaylight.yangtools.binding.data.codec.api.BindingNormalizedNodeSerializer;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier.NodeIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.DataContainerNode;
import org.opendaylight.yangtools.yang.data.api.schema.MapNode;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Keeps flows that differ only in {@code filter-prog} out of OpenDaylight's flow config. */
@Component(service = {})
public final class TwinFlowGuard {
    private static final NodeIdentifier FLOW = new NodeIdentifier(QName.create(Table.QNAME, "flow"));
    private static final NodeIdentifier MATCH = new NodeIdentifier(QName.create(Table.QNAME, "match"));
    private static final NodeIdentifier EXTENSIONS = new NodeIdentifier(ExtensionList.QNAME);

    private final Registration registration;

    @Activate
    public TwinFlowGuard(@Reference DOMDataBroker broker, @Reference BindingNormalizedNodeSerializer codec) {
        var tables = DataObjectReference.builder(Nodes.class).child(Node.class).augmentation(FlowCapableNode.class)
            .child(Table.class).build();
        registration = ConfigValidator.register(broker, codec.toYangInstanceIdentifier(tables), change -> {
            NormalizedNode table = change.getRootNode().dataAfter();
            // Most tables have no match extension at all, and are not worth converting.
            if (hasMatchExtension(table)) {
                FilterProg.requireDistinct(
                    ((Table) codec.fromNormalizedNode(change.getRootPath().path(), table).getValue())
                        .nonnullFlow().values());
            }
        });
    }

    @Deactivate
    void close() {
        registration.close();
    }

    private static boolean hasMatchExtension(NormalizedNode table) {
        return table instanceof DataContainerNode container && container.childByArg(FLOW) instanceof MapNode flows
            && flows.body().stream().anyMatch(flow ->
                flow.childByArg(MATCH) instanceof DataContainerNode match && match.childByArg(EXTENSIONS) != null);
    }
}
