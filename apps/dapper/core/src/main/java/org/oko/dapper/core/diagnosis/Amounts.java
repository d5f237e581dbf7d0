package org.oko.dapper.core.diagnosis;

/**
 * What happened in some intervals.
 *
 * @param segments those with new data, or 0 if that was not recorded
 * @param rttArea the round trip times the time, over {@code rttTime}
 */
public record Amounts(long bytes, long segments, long retransmissions, long zeroWindows, double rttArea,
        long rttTime) {
    public static final Amounts NONE = new Amounts(0, 0, 0, 0, 0, 0);

    public static Amounts withMeanRtt(long bytes, long segments, long retransmissions, long zeroWindows, long rtt,
            long rttTime) {
        return new Amounts(bytes, segments, retransmissions, zeroWindows, (double) rtt * rttTime, rttTime);
    }

    static Amounts of(Sample sample) {
        return withMeanRtt(sample.bytes(), sample.segments(), sample.retransmissions(), sample.zeroWindows(),
            sample.rtt(), sample.rtt() == 0 ? 0 : sample.duration());
    }

    Amounts plus(Amounts other) {
        return new Amounts(bytes + other.bytes, segments + other.segments, retransmissions + other.retransmissions,
            zeroWindows + other.zeroWindows, rttArea + other.rttArea, rttTime + other.rttTime);
    }

    /** The mean in microseconds, or 0. */
    public long rtt() {
        return rttTime == 0 ? 0 : Math.round(rttArea / rttTime);
    }
}
