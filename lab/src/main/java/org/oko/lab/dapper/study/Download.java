package org.oko.lab.dapper.study;

/** One end connects, and sends for the whole run. */
final class Download implements Applications {
    private static final int SO_SNDBUF = 7;
    private static final int SO_RCVBUF = 8;
    private static final int SO_MAX_PACING_RATE = 47;
    private static final int TCP_NOTSENT_LOWAT = 25;
    private static final int BACKLOG_BYTES = 48 << 10;
    private static final int FAST_BACKLOG_BYTES = 1 << 20;
    private static final long SAMPLE_PERIOD = 37_000_000;

    private final Scenario scenario;
    private final long start;
    private final int listener;
    private final int sender;
    private final KernelView kernel;
    private int receiver = -1;
    private boolean connecting;
    private long nextWrite;
    private long nextRead;
    private long nextSample = SAMPLE_PERIOD;

    /** The connection opens at {@code start}. */
    Download(Scenario scenario, long start) {
        this.scenario = scenario;
        this.start = start;
        kernel = new KernelView(scenario.batch().nanos() / 2);
        listener = Sockets.open(scenario);
        sender = Sockets.open(scenario);
        if (scenario.first() == Bottleneck.SMALL_RECEIVE_BUFFER) {
            Libc.setOption(listener, Libc.SOL_SOCKET, SO_RCVBUF, scenario.smallBuffer());
        } else if (scenario.first() == Bottleneck.SLOW_READER || scenario.second() == Bottleneck.SLOW_READER) {
            // Left to itself the buffer grows, and takes much of the run to fill.
            Libc.setOption(listener, Libc.SOL_SOCKET, SO_RCVBUF, (int) Math.max(64 << 10, 3L * scenario.smallBuffer()));
        }
        Sockets.listen(listener, scenario);
        Libc.setOption(sender, Libc.SOL_TCP, Sockets.TCP_NODELAY, scenario.chunk() % 2);
        Libc.setOption(sender, Libc.SOL_TCP, TCP_NOTSENT_LOWAT,
            scenario.batch() == Scenario.Batch.FAST ? FAST_BACKLOG_BYTES : BACKLOG_BYTES);
        if (scenario.first() == Bottleneck.SMALL_SEND_BUFFER) {
            Libc.setOption(sender, Libc.SOL_SOCKET, SO_SNDBUF, scenario.smallBuffer());
        } else if (scenario.first() == Bottleneck.PACED_SOCKET) {
            Libc.setOption(sender, Libc.SOL_SOCKET, SO_MAX_PACING_RATE, (int) scenario.rate());
        }
    }

    @Override
    public void tick(long now) {
        long age = now - start;
        if (age < 0) {
            return;
        }
        if (!connecting) {
            Sockets.connect(sender, scenario);
            connecting = true;
        }
        if (age >= nextSample) {
            kernel.sample(sender, age);
            nextSample += SAMPLE_PERIOD;
            write(now);
        }
        if (scenario.pacesWrites(age)) {
            write(now);
        } else if (scenario.at(age) == Bottleneck.SLOW_READER || scenario.first() == Bottleneck.SLOW_READER) {
            read(now);
        }
    }

    @Override
    public void write(long now) {
        long age = now - start;
        if (!scenario.pacesWrites(age)) {
            // A write may overrun the buffer by its own size, so the size decides how bursty a small buffer is.
            int size = scenario.first() == Bottleneck.SMALL_SEND_BUFFER ? scenario.chunk() : Sockets.DATA.length;
            boolean accepted = true;
            while (accepted && Sockets.isWritable(sender)) {
                accepted = Sockets.write(sender, size) > 0;
            }
        } else if (age >= nextWrite) {
            Sockets.write(sender, scenario.chunk());
            nextWrite = after(nextWrite, age);
        }
    }

    @Override
    public void read(long now) {
        long age = now - start;
        receiver = receiver < 0 ? Libc.accept4(listener, 0, 0, Libc.NONBLOCK) : receiver;
        if (receiver < 0) {
            return;
        }
        if (scenario.at(age) != Bottleneck.SLOW_READER) {
            Sockets.read(receiver, Long.MAX_VALUE);
        } else if (age >= nextRead) {
            Sockets.read(receiver, scenario.chunk());
            nextRead = after(nextRead, age);
        }
    }

    /** When the next chunk is due. A late application does not catch up in a burst. */
    private long after(long due, long age) {
        return Math.max(due + scenario.chunk() * 1_000_000_000L / scenario.rate(), age);
    }

    @Override
    public Truth.Ends truth() {
        return kernel.truth(sender);
    }
}
