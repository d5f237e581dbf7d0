package org.oko.plugin.openflow;

/** The plugin's share of one connection on the Oko port. */
public interface SwitchConnection {
    /** Takes the plugin's messages, on a network thread, so it must not block. */
    interface Receiver {
        /** One message, with what follows its header. */
        void receive(int type, int xid, byte[] body);
    }

    /** The switch's end, as host and port. */
    String address();

    void setReceiver(Receiver receiver);

    /** Queues whole messages, and says whether the connection was still there to take them. */
    boolean send(byte[] messages);

    /** Drops the connection. The switch then connects again. */
    void disconnect();
}
