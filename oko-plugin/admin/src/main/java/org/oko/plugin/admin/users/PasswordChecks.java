package org.oko.plugin.admin.users;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.HashCode;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.util.concurrent.Uninterruptibles;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiPredicate;
import org.oko.plugin.api.Logins;

/**
 * Keeps the cost of slow hashes in bounds. A verdict is remembered, so a client that polls pays once. The other checks
 * take turns, and a rest follows each wrong password, so that guesses get a third of one core at most.
 */
final class PasswordChecks {
    static final int WAITING = 16;
    static final int WAITING_OF_A_CLIENT = 8;

    private static final int REMEMBERED = 10_000;
    /** In multiples of the time that the check took. */
    private static final int REST = 2;

    private final BiPredicate<PasswordHash, String> slowCheck;
    private final HashFunction fingerprint = Hashing.hmacSha256(Credentials.random(32));
    /** Apart, so that guesses push out no password that is right. */
    private final Cache<HashCode, Boolean> right = CacheBuilder.newBuilder().maximumSize(REMEMBERED).build();
    private final Cache<HashCode, Boolean> wrong = CacheBuilder.newBuilder().maximumSize(REMEMBERED).build();
    private final Multiset<String> waiting = HashMultiset.create();
    private final Lock turn = new ReentrantLock(true);
    /** Belongs to whoever has the turn. */
    private long restUntil = System.nanoTime();

    PasswordChecks(BiPredicate<PasswordHash, String> slowCheck) {
        this.slowCheck = slowCheck;
    }

    /** The name is part of what is remembered, or a quick answer would tell that two names are both unknown. */
    boolean matches(String name, PasswordHash stored, String password, String client) throws Logins.Busy {
        HashCode key = fingerprint.hashString(stored.text() + ":" + name + ":" + password, StandardCharsets.UTF_8);
        Optional<Boolean> known = remembered(key);
        if (known.isPresent()) {
            return known.get();
        }
        join(client);
        turn.lock();
        try {
            return remembered(key).orElseGet(() -> check(key, stored, password));
        } finally {
            turn.unlock();
            leave(client);
        }
    }

    private Optional<Boolean> remembered(HashCode key) {
        return Optional.ofNullable(right.getIfPresent(key)).or(() -> Optional.ofNullable(wrong.getIfPresent(key)));
    }

    private boolean check(HashCode key, PasswordHash stored, String password) {
        Uninterruptibles.sleepUninterruptibly(Duration.ofNanos(restUntil - System.nanoTime()));
        long start = System.nanoTime();
        boolean matches = slowCheck.test(stored, password);
        long end = System.nanoTime();
        restUntil = matches ? end : end + REST * (end - start);
        (matches ? right : wrong).put(key, matches);
        return matches;
    }

    private synchronized void join(String client) throws Logins.Busy {
        if (waiting.size() >= WAITING || waiting.count(client) >= WAITING_OF_A_CLIENT) {
            throw new Logins.Busy();
        }
        waiting.add(client);
    }

    private synchronized void leave(String client) {
        waiting.remove(client);
    }
}
