package org.oko.lab.dapper.study;

import org.oko.dapper.core.diagnosis.Limit;

/** A client connects and asks, and the server sends the data. */
final class Requests implements Applications {
    private static final int REQUEST_BYTES = 300;
    private static final int MANY = 8;

    private final Scenario scenario;
    private final long start;
    private final int listener;
    private final int client;
    private int server = -1;
    private boolean connecting;
    private int requestsLeft;
    private long awaited;
    private long askedAt = -1;
    private long unsent;
    private long waited;

    /** The client connects at {@code start}. */
    Requests(Scenario scenario, long start) {
        this.scenario = scenario;
        this.start = start;
        requestsLeft = scenario.first() == Bottleneck.BUSY_SERVER ? MANY : scenario.first().opens() ? 1 : 0;
        listener = Sockets.open(scenario);
        client = Sockets.open(scenario);
        Libc.setOption(listener, Libc.SOL_TCP, Sockets.TCP_NODELAY, 1);
        if (scenario.first().opens()) {
            Sockets.listen(listener, scenario);
        }
    }

    @Override
    public void tick(long now) {
        if (now >= start && !connecting) {
            Sockets.connect(client, scenario);
            connecting = true;
        }
        if (askedAt >= 0) {
            write(now);
        }
    }

    @Override
    public void read(long now) {
        if (!scenario.first().opens()) {
            return;
        }
        awaited -= Sockets.read(client, Long.MAX_VALUE);
        if (awaited == 0 && requestsLeft > 0 && Sockets.write(client, REQUEST_BYTES) > 0) {
            requestsLeft--;
            awaited = scenario.chunk();
        }
    }

    @Override
    public void write(long now) {
        server = server < 0 ? Libc.accept4(listener, 0, 0, Libc.NONBLOCK) : server;
        if (server < 0) {
            return;
        }
        if (Sockets.read(server, Long.MAX_VALUE) > 0) {
            askedAt = now;
        }
        if (askedAt >= 0 && now >= askedAt + scenario.pause()) {
            waited += now - askedAt;
            askedAt = -1;
            unsent = scenario.chunk();
        }
        unsent -= Sockets.write(server, unsent);
    }

    @Override
    public Truth.Ends truth() {
        return new Truth.Ends(Limit.UNKNOWN, Limit.UNKNOWN, 0, 0, waited / 1000);
    }
}
