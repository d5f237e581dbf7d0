package org.oko.plugin.admin.users;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import org.oko.plugin.api.User;

/** The stored users at one moment: by name, and by the hashes of their tokens. */
record Directory(Map<String, Entry> byName, Map<String, Grant> byToken) {
    static final Directory EMPTY = new Directory(Map.of(), Map.of());

    /** The container {@code users}. */
    record Stored(List<Account> user) {
    }

    record Entry(Account account, User user, PasswordHash password) {
    }

    record Grant(User user, Account.Token token) {
    }

    /** Refuses what a login could not use. */
    static Directory of(Stored stored) {
        Map<String, Entry> byName = new HashMap<>();
        Map<String, Grant> byToken = new HashMap<>();
        for (Account account : stored.user) {
            byName.put(account.name(), new Entry(account, account.user(), new PasswordHash(account.passwordHash())));
            for (Account.Token token : account.token()) {
                if (byToken.put(token.hash(), new Grant(account.user(), token)) != null) {
                    throw new IllegalArgumentException(
                        "the token " + token.id() + " of " + account.name() + " has the hash of another");
                }
            }
        }
        return new Directory(byName, byToken);
    }

    Optional<Entry> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    Account require(String name) {
        return find(name).orElseThrow(() -> new NoSuchElementException("there is no user " + name)).account;
    }

    Optional<User> holder(String token, Instant now) {
        return Optional.ofNullable(byToken.get(Credentials.hashOfToken(token)))
            .filter(grant -> grant.token.holdsAt(now)).map(Grant::user);
    }
}
