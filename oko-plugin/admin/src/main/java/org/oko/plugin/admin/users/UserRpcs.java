package org.oko.plugin.admin.users;

import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Leaves;
import org.oko.plugin.api.User;
import org.oko.plugin.host.App;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.Edit;

/** The RPCs that manage users. A change is answered once every node knows of it. */
record UserRpcs(App app, ConfigTree<Directory> stored, Replica replica, InstantSource clock, int rounds) {
    static final int MAX_TOKENS = 64;

    record NewUser(String name, User.Role role, @Nullable String tenant, @Nullable String password) {
    }

    record NewPassword(String name, @Nullable String password) {
    }

    record NewToken(String name, @Nullable String id, @Nullable Long expiresIn) {
    }

    record Named(String name, String id) {
    }

    enum Source { DATASTORE, FILE, SHADOWED }

    record Row(String name, User.Role role, @Nullable String tenant, Source source, List<Account.Token> token) {
    }

    void add() {
        app.rpc("add-user", NewUser.class, this::addUser);
        app.rpc("remove-user", Named.class, this::removeUser);
        app.rpc("set-password", NewPassword.class, this::setPassword);
        app.rpc("create-token", NewToken.class, this::createToken);
        app.rpc("revoke-token", Named.class, this::revokeToken);
        app.rpc("list-users", () -> Leaves.of("user", rows()));
    }

    private Leaves addUser(NewUser given) {
        User user = new User(given.name, given.role, given.tenant);
        if (hasFile(user.name())) {
            throw fileUser(user.name());
        }
        String password = given.password == null ? Credentials.newPassword() : given.password;
        Account account = new Account(user.name(), user.role(), user.tenant(), hash(password), List.of());
        return change(users -> {
            if (users.find(user.name()).isPresent()) {
                throw new IllegalArgumentException("there is a user " + user.name() + " already");
            }
            return Edit.put(account, "user", user.name());
        }).with("password", given.password == null ? password : null);
    }

    private Leaves removeUser(Named given) {
        return change(users -> Edit.delete("user", require(users, given.name).name()));
    }

    private Leaves setPassword(NewPassword given) {
        String password = given.password == null ? Credentials.newPassword() : given.password;
        String hash = hash(password);
        return change(users -> Edit.put(hash, "user", require(users, given.name).name(), "password-hash"))
            .with("password", given.password == null ? password : null);
    }

    private Leaves createToken(NewToken given) {
        String secret = Credentials.newToken();
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        AtomicReference<Account.Token> made = new AtomicReference<>();
        return change(users -> {
            made.set(new Account.Token(freeId(require(users, given.name), given.id), now,
                given.expiresIn == null ? null : now.plusSeconds(given.expiresIn), Credentials.hashOfToken(secret)));
            return Edit.put(made.get(), "user", given.name, "token", made.get().id());
        }).and(Leaves.of(made.get().withoutHash())).with("token", secret);
    }

    private static String freeId(Account account, @Nullable String wanted) {
        if (account.token().size() >= MAX_TOKENS) {
            throw new IllegalArgumentException(
                account.name() + " has " + MAX_TOKENS + " tokens, which is the limit: revoke one");
        }
        if (wanted != null && account.hasToken(wanted)) {
            throw new IllegalArgumentException(account.name() + " has a token " + wanted + " already");
        }
        return wanted != null ? wanted : IntStream.rangeClosed(1, MAX_TOKENS).mapToObj(number -> "token-" + number)
            .filter(id -> !account.hasToken(id)).findFirst().orElseThrow();
    }

    private Leaves revokeToken(Named given) {
        return change(users -> {
            if (!require(users, given.name).hasToken(given.id)) {
                throw new NoSuchElementException(given.name + " has no token " + given.id);
            }
            return Edit.delete("user", given.name, "token", given.id);
        });
    }

    private List<Row> rows() {
        List<User> files = app.accessControl().fileUsers();
        List<String> taken = files.stream().map(User::name).toList();
        return Stream.concat(files.stream()
            .map(user -> new Row(user.name(), user.role(), null, Source.FILE, List.of())),
            stored.read().orElse(Directory.EMPTY).byName().values().stream().map(Directory.Entry::account)
                .map(account -> new Row(account.name(), account.role(), account.tenant(),
                    taken.contains(account.name()) ? Source.SHADOWED : Source.DATASTORE,
                    account.token().stream().map(Account.Token::withoutHash).toList())))
            .sorted(Comparator.comparing(Row::name)).toList();
    }

    private Leaves change(Function<Directory, Edit> edit) {
        stored.edit(users -> List.of(edit.apply(users.orElse(Directory.EMPTY))));
        List<String> behind = replica.awaitEveryNode();
        return Leaves.of("warning", behind.isEmpty() ? null
            : "The change is stored, but may not count yet on " + String.join(", ", behind) + ".");
    }

    private String hash(String password) {
        return PasswordHash.of(Credentials.acceptable(password), rounds).text();
    }

    private Account require(Directory users, String name) {
        if (users.find(name).isEmpty() && hasFile(name)) {
            throw fileUser(name);
        }
        return users.require(name);
    }

    private boolean hasFile(String name) {
        return app.accessControl().fileUsers().stream().anyMatch(user -> user.name().equals(name));
    }

    private static IllegalArgumentException fileUser(String name) {
        return new IllegalArgumentException(
            name + " is the user of the password file " + name + ".password, and changes only with that file");
    }
}
