package org.oko.plugin.openflow;

import java.util.Objects;
import org.eclipse.jdt.annotation.Nullable;
import org.opendaylight.openflowjava.protocol.api.extensibility.DeserializerRegistry;
import org.opendaylight.openflowjava.protocol.api.extensibility.DeserializerRegistryInjector;
import org.opendaylight.openflowjava.protocol.api.extensibility.OFDeserializer;
import org.opendaylight.openflowjava.protocol.api.extensibility.OFGeneralDeserializer;
import org.opendaylight.openflowjava.protocol.api.extensibility.OFGeneralSerializer;
import org.opendaylight.openflowjava.protocol.api.extensibility.OFSerializer;
import org.opendaylight.openflowjava.protocol.api.extensibility.SerializerRegistry;
import org.opendaylight.openflowjava.protocol.api.extensibility.SerializerRegistryInjector;
import org.opendaylight.openflowjava.protocol.api.keys.MessageCodeKey;
import org.opendaylight.openflowjava.protocol.api.keys.MessageTypeKey;
import org.opendaylight.openflowjava.protocol.api.util.EncodeConstants;
import org.opendaylight.openflowjava.protocol.spi.connection.SwitchConnectionProvider;
import org.opendaylight.yangtools.binding.DataContainer;

/** The codecs that a provider already has. It shows its registries only to codecs, so this poses as one. */
final class StockCodecs implements OFGeneralSerializer, OFGeneralDeserializer, SerializerRegistryInjector,
        DeserializerRegistryInjector {
    private @Nullable SerializerRegistry serializers;
    private @Nullable DeserializerRegistry deserializers;

    private StockCodecs() {
    }

    static StockCodecs of(SwitchConnectionProvider provider) {
        StockCodecs stock = new StockCodecs();
        provider.registerSerializer(new MessageTypeKey<>(EncodeConstants.OF_VERSION_1_3, StockCodecs.class), stock);
        provider.registerDeserializer(new MessageCodeKey(EncodeConstants.OF_VERSION_1_3, 0, StockCodecs.class), stock);
        return stock;
    }

    <T extends DataContainer> OFSerializer<T> serializer(MessageTypeKey<T> key) {
        return Objects.requireNonNull(serializers).getSerializer(key);
    }

    <T extends DataContainer> OFDeserializer<T> deserializer(MessageCodeKey key) {
        return Objects.requireNonNull(deserializers).getDeserializer(key);
    }

    @Override
    public void injectSerializerRegistry(SerializerRegistry registry) {
        serializers = registry;
    }

    @Override
    public void injectDeserializerRegistry(DeserializerRegistry registry) {
        deserializers = registry;
    }
}
