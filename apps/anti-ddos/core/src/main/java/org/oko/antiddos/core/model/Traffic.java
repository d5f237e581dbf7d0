package org.oko.antiddos.core.model;

import java.util.Comparator;
import java.util.List;

/**
 * What a service has received and sent over the last seconds, by samples.
 *
 * @param talkers the remote addresses with the most bits that were not dropped, in both directions together
 * @param suspectRate packets a second, other than SYNs, that nobody asked for and no mitigation covers
 */
public record Traffic(Rate in, Rate out, List<Talker> talkers, long suspectRate) {
    public static final int MAX_TALKERS = 10;
    public static final Traffic NONE = new Traffic(Rate.NONE, Rate.NONE, List.of(), 0);

    /** Both are a second. */
    public record Rate(long packets, long bits) {
        public static final Rate NONE = new Rate(0, 0);

        public static Rate of(double packets, double frameBytes) {
            return new Rate(Math.round(packets), Math.round(packets * frameBytes * Byte.SIZE));
        }

        public Rate plus(Rate other) {
            return new Rate(packets + other.packets, bits + other.bits);
        }
    }

    public record Talker(String address, Rate rate) {
    }

    public Traffic {
        talkers = talkers.stream().sorted(Comparator.comparingLong(talker -> -talker.rate.bits)).limit(MAX_TALKERS)
            .toList();
    }

    public Traffic plus(Traffic other) {
        return new Traffic(in.plus(other.in), out.plus(other.out), Reports.join(talkers, other.talkers, Talker::address,
            (one, same) -> new Talker(one.address, one.rate.plus(same.rate))), suspectRate + other.suspectRate);
    }
}
