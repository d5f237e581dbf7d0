package org.oko.plugin.openflow;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.List;
import org.oko.plugin.openflow.wire.FlowEntry;
import org.opendaylight.openflowjava.protocol.api.extensibility.OFDeserializer;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.statistics.rev130819.flow.and.statistics.map.list.FlowAndStatisticsMapList;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.statistics.rev130819.flow.and.statistics.map.list.FlowAndStatisticsMapListBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.statistics.rev130819.multipart.reply.multipart.reply.body.MultipartReplyFlowStats;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.statistics.rev130819.multipart.reply.multipart.reply.body.MultipartReplyFlowStatsBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.multipart.types.rev170112.multipart.reply.MultipartReplyBody;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the dialect's flow statistics for openflowplugin. Each flow is read alone, because the stock deserializer gives
 * up on a whole reply at the first field that it does not know.
 */
final class FlowStatisticsDeserializer implements OFDeserializer<MultipartReplyBody> {
    private static final Logger LOG = LoggerFactory.getLogger(FlowStatisticsDeserializer.class);
    private static final int DURATION_OFFSET = 4;

    private final OFDeserializer<MultipartReplyBody> stock;

    FlowStatisticsDeserializer(OFDeserializer<MultipartReplyBody> stock) {
        this.stock = stock;
    }

    @Override
    public MultipartReplyBody deserialize(ByteBuf in) {
        List<FlowAndStatisticsMapList> flows = new ArrayList<>();
        ByteBuf standard = Unpooled.buffer();
        while (in.isReadable()) {
            long duration = in.getLong(in.readerIndex() + DURATION_OFFSET);
            FlowEntry entry = FlowEntry.read(in);
            try {
                entry.writeStandard(duration, standard.clear());
                flows.add(withProgram(((MultipartReplyFlowStats) stock.deserialize(standard))
                    .nonnullFlowAndStatisticsMapList().getFirst(), entry.program()));
            } catch (RuntimeException e) {
                LOG.debug("Left out a flow of table {} that OpenDaylight's model cannot express", entry.table(), e);
            }
        }
        return new MultipartReplyFlowStatsBuilder().setFlowAndStatisticsMapList(flows).build();
    }

    private static FlowAndStatisticsMapList withProgram(FlowAndStatisticsMapList flow, int program) {
        return program == 0 ? flow
            : new FlowAndStatisticsMapListBuilder(flow).setMatch(FilterProg.with(flow.getMatch(), program)).build();
    }
}
