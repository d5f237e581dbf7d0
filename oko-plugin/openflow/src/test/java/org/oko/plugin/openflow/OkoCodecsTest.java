package org.oko.plugin.openflow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.oko.plugin.openflow.wire.Wire;
import org.opendaylight.infrautils.diagstatus.DiagStatusService;
import org.opendaylight.openflowjava.protocol.api.connection.ConnectionConfiguration;
import org.opendaylight.openflowjava.protocol.api.util.EncodeConstants;
import org.opendaylight.openflowjava.protocol.impl.core.SwitchConnectionProviderImpl;
import org.opendaylight.openflowjava.protocol.impl.deserialization.DeserializationFactory;
import org.opendaylight.openflowjava.protocol.impl.serialization.SerializationFactory;
import org.opendaylight.openflowplugin.impl.protocol.deserialization.DeserializerInjector;
import org.opendaylight.openflowplugin.impl.protocol.serialization.SerializerInjector;
import org.opendaylight.yang.gen.v1.urn.oko.openflow.rev261225.SendMapsFields;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.inventory.rev130819.FlowId;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.inventory.rev130819.tables.table.Flow;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.inventory.rev130819.tables.table.FlowBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.statistics.rev130819.flow.and.statistics.map.list.FlowAndStatisticsMapList;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.statistics.rev130819.multipart.reply.multipart.reply.body.MultipartReplyFlowStats;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.types.rev131026.FlowMessageBuilder;
import org.opendaylight.yang.gen.v1.urn.opendaylight.flow.types.rev131026.instruction.instruction.ApplyActionsCase;
import org.opendaylight.yang.gen.v1.urn.opendaylight.multipart.types.rev170112.MultipartReply;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.common.types.rev130731.FlowModCommand;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.protocol.rev130731.ErrorMessage;
import org.opendaylight.yang.gen.v1.urn.opendaylight.packet.service.rev130709.PacketInMessage;
import org.opendaylight.yangtools.binding.DataContainer;
import org.opendaylight.yangtools.yang.common.Uint32;

/** OpenDaylight's own flows and statistics, through OpenFlowJava's real registries. */
class OkoCodecsTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final String RECORDED_ACTION = "00000010000000020000000000000000";
    private static SerializationFactory serializers;
    private static DeserializationFactory deserializers;

    @BeforeAll
    static void installCodecs() throws ReflectiveOperationException {
        var diagnostics = (DiagStatusService) Proxy.newProxyInstance(
            OkoCodecsTest.class.getClassLoader(), new Class<?>[] {DiagStatusService.class}, (self, call, args) -> null);
        var provider = new SwitchConnectionProviderImpl(diagnostics, (ConnectionConfiguration) null);
        SerializerInjector.injectSerializers(provider, false);
        DeserializerInjector.injectDeserializers(provider);
        OkoCodecs.install(provider);
        serializers = (SerializationFactory) field(provider, "serializationFactory");
        deserializers = (DeserializationFactory) field(provider, "deserializationFactory");
    }

    @Test
    void recordedStatisticsHaveTheirProgramsAndTimeouts() {
        List<FlowAndStatisticsMapList> flows = statistics(Vector.named("flow_stats.reply").bytes());

        assertThat(flows).extracting(flow -> List.of(FilterProg.of(flow.getMatch()), flow.getPriority().toJava(),
            flow.getIdleTimeout().toJava(), flow.getHardTimeout().toJava(),
            flow.getPacketCount().getValue().intValue()))
            .containsExactly(List.of(258, 100, 60, 120, 3), List.of(0, 1, 0, 0, 0));
    }

    @Test
    void flowsReadFromStatisticsAreWrittenAsTheRecordedFlowMods() {
        List<FlowAndStatisticsMapList> flows = statistics(Vector.named("flow_stats.reply").bytes());

        assertThat(add(flows.get(1), 18)).isEqualTo(HEX.formatHex(Vector.named("flow.add.plain").bytes()));
        String strictDelete = HEX.formatHex(Vector.named("flow.delete_strict.filter").bytes())
            .replace("00000021", "00000010").replace("ffff00000102", "ffff00000000");
        assertThat(add(flows.get(0), 16))
            .isEqualTo(strictDelete + HEX.formatHex(Vector.named("flow.add.filter").bytes()));
    }

    @Test
    void anotherVendorsActionOrFieldLeavesTheOtherFlowsReadable() {
        assertThat(statisticsWith(RECORDED_ACTION, "ffff0010001234560001000000000000"))
            .extracting(flow -> actions(flow).size()).containsExactly(0, 1);
        assertThat(statisticsWith("8000000400000001", "7777000400000001"))
            .extracting(flow -> flow.getPriority().toJava()).containsExactly(1);
    }

    @Test
    void theSendMapsActionIsReadAndWritten() {
        String action = "ffff001000024f4b0001000000000005";
        FlowAndStatisticsMapList flow = statisticsWith(RECORDED_ACTION, action).getFirst();

        assertThat(((SendMapsFields) actions(flow).getFirst()).getSendMaps().getMaps().toJava()).isEqualTo(5);
        assertThat(add(flow, 1)).endsWith(action);
    }

    @Test
    void anExperimentersErrorFailsItsRequestWithTheSwitchsWords() {
        ErrorMessage error = (ErrorMessage) read(HEX.parseHex("0401001600000007ffff000800024f4b000466756c6c"));

        assertThat(error.getXid().toJava()).isEqualTo(7);
        assertThat(error.getCodeString()).isEqualTo("full");
        assertThat(read(Vector.named("plain_ovs.update.error").bytes())).isInstanceOf(ErrorMessage.class);
    }

    @Test
    void thePluginsMessagesGoPastOpenDaylightAndNoOthersDo() {
        byte[] packet = Vector.named("packet_in.max_len_64").bytes();
        byte[] error = Vector.named("probe.error").bytes();

        assertThat(read(packet)).isInstanceOf(PacketInMessage.class);
        assertThat(read(error)).isInstanceOf(ErrorMessage.class);
        assertThat(List.of(ByteBuffer.wrap(packet.clone()).putLong(16, Wire.OWN_COOKIE).array(),
            ByteBuffer.wrap(error.clone()).putInt(4, Wire.OWN_XID).array(),
            HEX.parseHex("040400100000000000024f4b0000000b")))
            .allSatisfy(message -> assertThat(read(message)).isInstanceOf(RawMessages.class));
    }

    @Test
    void twoFlowsThatDifferOnlyInTheirProgramAreRefused() {
        FlowAndStatisticsMapList filtered = statistics(Vector.named("flow_stats.reply").bytes()).getFirst();
        Flow first = new FlowBuilder(filtered).setId(new FlowId("first")).build();
        Flow twin = new FlowBuilder(filtered).setId(new FlowId("twin"))
            .setMatch(FilterProg.without(filtered.getMatch())).build();

        FilterProg.requireDistinct(List.of(first, new FlowBuilder(twin).setPriority(null).build()));
        assertThatIllegalArgumentException().isThrownBy(() -> FilterProg.requireDistinct(List.of(first, twin)))
            .withMessageContaining("'first' and 'twin' differ only in filter-prog");
    }

    private static List<Object> actions(FlowAndStatisticsMapList flow) {
        return ((ApplyActionsCase) flow.getInstructions().nonnullInstruction().values().iterator().next()
            .getInstruction()).getApplyActions().nonnullAction().values().stream()
            .<Object>map(action -> action.getAction()).toList();
    }

    private static String add(FlowAndStatisticsMapList flow, int xid) {
        ByteBuf out = Unpooled.buffer();
        serializers.messageToBuffer(EncodeConstants.OF_VERSION_1_3, out, new FlowMessageBuilder(flow)
            .setVersion(EncodeConstants.OF_VERSION_1_3).setXid(Uint32.valueOf(xid)).setCommand(FlowModCommand.OFPFCADD)
            .build());
        return ByteBufUtil.hexDump(out);
    }

    /** The recorded statistics, with some bytes of the first flow replaced. */
    private static List<FlowAndStatisticsMapList> statisticsWith(String recorded, String replacement) {
        return statistics(HEX.parseHex(
            HEX.formatHex(Vector.named("flow_stats.reply").bytes()).replaceFirst(recorded, replacement)));
    }

    private static List<FlowAndStatisticsMapList> statistics(byte[] message) {
        return ((MultipartReplyFlowStats) ((MultipartReply) read(message)).getMultipartReplyBody())
            .nonnullFlowAndStatisticsMapList();
    }

    private static DataContainer read(byte[] message) {
        return deserializers.deserialize(Unpooled.wrappedBuffer(message).skipBytes(1), EncodeConstants.OF_VERSION_1_3);
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
