package org.oko.plugin.admin.users;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.User;

/** A user as it is stored. */
record Account(String name, User.Role role, @Nullable String tenant, String passwordHash, List<Token> token) {
    record Token(String id, @Nullable Instant created, @Nullable Instant expires, @Nullable String hash) {
        boolean holdsAt(Instant now) {
            return expires == null || now.isBefore(expires);
        }

        Token withoutHash() {
            return new Token(id, created, expires, null);
        }
    }

    Account {
        token = token.stream().sorted(Comparator.comparing(Token::id)).toList();
    }

    User user() {
        return new User(name, role, tenant);
    }

    boolean hasToken(String id) {
        return token.stream().anyMatch(each -> each.id.equals(id));
    }
}
