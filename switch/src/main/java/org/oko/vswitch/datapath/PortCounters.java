package org.oko.vswitch.datapath;

/** What a port has carried and lost. */
public record PortCounters(long receivedPackets, long receivedBytes, long receiveDrops, long sentPackets,
        long sentBytes, long sendDrops) { }
