package org.oko.plugin.openflow;

import org.oko.plugin.openflow.wire.Wire;
import org.opendaylight.yang.gen.v1.urn.opendaylight.openflow.protocol.rev130731.OfHeader;
import org.opendaylight.yangtools.binding.DataObject;
import org.opendaylight.yangtools.yang.common.Uint32;
import org.opendaylight.yangtools.yang.common.Uint8;

/**
 * The plugin's bytes on their way through OpenFlowJava: one message body coming in, or whole messages going out. It is
 * no notification, so a connection hands it to its listener for alien messages before it tries to match the xid.
 */
record RawMessages(int type, int xid, byte[] bytes) implements OfHeader, DataObject {
    static RawMessages outgoing(byte[] messages) {
        return new RawMessages(0, 0, messages);
    }

    @Override
    public Class<RawMessages> implementedInterface() {
        return RawMessages.class;
    }

    @Override
    public Uint8 getVersion() {
        return Uint8.valueOf(Wire.VERSION);
    }

    @Override
    public Uint32 getXid() {
        return Uint32.fromIntBits(xid);
    }
}
