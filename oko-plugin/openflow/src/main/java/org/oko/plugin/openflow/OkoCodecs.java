package org.oko.plugin.openflow;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import org.oko.plugin.openflow.wire.FlowMod;
import org.oko.plugin.openflow.wire.Instructions;
import org.oko.plugin.openflow.wire.Replies;
import org.oko.plugin.openflow.wire.Reply;
import org.oko.plugin.openflow.wire.Wire;
import org.opendaylight.openflowjava.protocol.api.extensibility.OFDeserializer;
import org.opendaylight.openflowjava.protocol.api.extensibility.OFSerializer;
import org.opendaylight.openflowjava.protocol.api.keys.MessageCodeKey;
import org.opendaylight.openflowjava.protocol.api.keys.MessageTypeKey;
import org.opendaylight.openflowjava.protocol.api.util.EncodeConstants;
import org.opendaylight.openflowjava.protocol.spi.connection.SwitchConnectionProvider;
import org.opendaylight.openflowplugin.api.openflow.protocol.deserialization.MessageCodeExperimenterKey;
import org.opendaylight.yang.gen.v1.urn.oko.openflow.rev261225.SendMapsFields;
import org.opendaylight.yang.gen.v1.urn.oko.openflow.rev261225.add.flow.input.instructions.instruction.instruction.apply.actions._case.apply.actions.action.action.SendMapsInAdd;
import org.opendaylight.yang.gen.v1.urn.oko.openflow.rev261225.nodes.node.table.flow.instructions.instruction.instruction.apply.actions._case.apply.actions.action.action.SendMapsInFlow;
import org.opendaylight.yang.gen.v1.urn.oko.openflow.rev261225.nodes.node.table.flow.instructions.instruction.instruction.apply.actions._case.apply.actions.action.action.SendMapsInFlowBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.openflow.rev261225.send.maps.fields.SendMapsBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.action.types.rev131112.action.Action;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.types.rev131026.FlowMessage;
import org.opendaylight.yang.gen.v1.urn.opendaylight.multipart.types.rev170112.MultipartReply;
import org.opendaylight.yang.gen.v1.urn.opendaylight.multipart.types.rev170112.multipart.reply.MultipartReplyBody;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.protocol.rev130731.BarrierOutput;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.protocol.rev130731.ErrorMessage;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.protocol.rev130731.ErrorMessageBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.protocol.rev130731.ExperimenterMessage;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.protocol.rev130731.FlowModInput;
import org.opendaylight.yang.gen.v1.urn.opendaylight.packet.service.rev130709.PacketInMessage;
import org.opendaylight.yangtools.binding.DataContainer;
import org.opendaylight.yangtools.yang.common.Uint16;
import org.opendaylight.yangtools.yang.common.Uint32;
import org.opendaylight.yangtools.yang.common.Uint8;

/**
 * Teaches one OpenFlowJava provider the Oko dialect, by wrapping the codecs that openflowplugin has put there. The
 * registration of experimenter deserializers never matches in openflowplugin 0.20.1, so whole messages are wrapped.
 */
final class OkoCodecs {
    private static final Uint8 V13 = EncodeConstants.OF_VERSION_1_3;
    private static final int EXPERIMENTER_ERROR = 0xffff;

    private final SwitchConnectionProvider provider;
    private final StockCodecs stock;

    private OkoCodecs(SwitchConnectionProvider provider) {
        this.provider = provider;
        stock = StockCodecs.of(provider);
    }

    /** Call once, after openflowplugin has injected its single-layer codecs and before the socket opens. */
    static void install(SwitchConnectionProvider provider) {
        OkoCodecs codecs = new OkoCodecs(provider);
        codecs.installFlowMods();
        codecs.installFlowStatistics();
        codecs.installSendMapsAction();
        codecs.installExperimenterErrors();
        codecs.installPluginMessages();
    }

    private void installFlowMods() {
        var flowKey = new MessageTypeKey<>(V13, FlowMessage.class);
        OFSerializer<FlowMessage> flows = stock.serializer(flowKey);
        provider.registerSerializer(flowKey, (OFSerializer<FlowMessage>) (flow, out) ->
            writeInDialect(flows, FilterProg.strip(flow), FilterProg.of(flow.getMatch()), out));

        var modKey = new MessageTypeKey<>(V13, FlowModInput.class);
        OFSerializer<FlowModInput> mods = stock.serializer(modKey);
        provider.registerSerializer(modKey,
            (OFSerializer<FlowModInput>) (mod, out) -> writeInDialect(mods, mod, 0, out));
    }

    private static <T extends DataContainer> void writeInDialect(OFSerializer<T> serializer, T message, int program,
            ByteBuf out) {
        ByteBuf standard = Unpooled.buffer();
        serializer.serialize(message, standard);
        FlowMod.fromStandard(standard, program, out);
    }

    private void installFlowStatistics() {
        var key = new MessageCodeKey(V13, Wire.MULTIPART_FLOW, MultipartReplyBody.class);
        provider.registerDeserializer(key, new FlowStatisticsDeserializer(stock.deserializer(key)));
    }

    private void installSendMapsAction() {
        OFSerializer<Action> serializer = (action, out) ->
            Instructions.writeSendMaps(out, ((SendMapsFields) action).nonnullSendMaps().requireMaps().intValue());
        provider.registerSerializer(new MessageTypeKey<>(V13, SendMapsInFlow.class), serializer);
        provider.registerSerializer(new MessageTypeKey<>(V13, SendMapsInAdd.class), serializer);
        provider.registerDeserializer(
            new MessageCodeExperimenterKey(V13, Instructions.ACTION_EXPERIMENTER, Action.class, (long) Wire.EXTENSIONS),
            (OFDeserializer<Action>) in -> new SendMapsInFlowBuilder().setSendMaps(
                new SendMapsBuilder().setMaps(Uint32.fromIntBits(Instructions.readSendMaps(in))).build()).build());
    }

    /** openflowplugin drops an experimenter's error as undecodable, and then reports the request as a success. */
    private void installExperimenterErrors() {
        var key = new MessageCodeKey(V13, Wire.ERROR, ErrorMessage.class);
        OFDeserializer<ErrorMessage> standard = stock.deserializer(key);
        provider.registerDeserializer(key, (OFDeserializer<ErrorMessage>) in -> {
            if (in.getUnsignedShort(in.readerIndex() + Integer.BYTES) != EXPERIMENTER_ERROR) {
                return standard.deserialize(in);
            }
            Uint32 xid = Uint32.fromIntBits(in.readInt());
            Reply.Refusal refusal = Replies.refusal(in);
            return new ErrorMessageBuilder().setVersion(V13).setXid(xid).setType(Uint16.valueOf(refusal.type()))
                .setTypeString("EXPERIMENTER").setCode(Uint16.valueOf(refusal.code())).setCodeString(refusal.reason())
                .setData(ByteBufUtil.getBytes(in)).build();
        });
    }

    private void installPluginMessages() {
        provider.registerSerializer(new MessageTypeKey<>(V13, RawMessages.class),
            (OFSerializer<RawMessages>) (raw, out) -> out.writeBytes(raw.bytes()));
        divert(Wire.ERROR, ErrorMessage.class);
        divert(Wire.EXPERIMENTER, ExperimenterMessage.class);
        divert(Wire.PACKET_IN, PacketInMessage.class);
        divert(Wire.MULTIPART_REPLY, MultipartReply.class);
        divert(Wire.BARRIER_REPLY, BarrierOutput.class);
    }

    /** Takes the plugin's messages of one type past openflowplugin's decoding, xid matching and quotas. */
    private void divert(int type, Class<?> stockClass) {
        var key = new MessageCodeKey(V13, type, stockClass);
        OFDeserializer<DataContainer> others = stock.deserializer(key);
        provider.registerDeserializer(key, (OFDeserializer<DataContainer>) in -> {
            int xid = in.getInt(in.readerIndex());
            ByteBuf body = in.slice().skipBytes(Integer.BYTES);
            return Replies.isForPlugin(type, xid, body) ? new RawMessages(type, xid, ByteBufUtil.getBytes(body))
                : others.deserialize(in);
        });
    }
}
