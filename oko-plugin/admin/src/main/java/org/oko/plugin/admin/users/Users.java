package org.oko.plugin.admin.users;

import java.time.InstantSource;
import java.util.Optional;
import org.oko.plugin.api.Logins;
import org.oko.plugin.api.User;
import org.oko.plugin.host.AppHost;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.HostedApp;
import org.opendaylight.yang.svc.v1.urn.oko.users.rev261231.YangModuleInfoImpl;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Serves the YANG module {@code oko-users}, and checks logins against this node's copy of the users. */
@Component(service = Logins.class, immediate = true)
public final class Users extends HostedApp implements Logins {
    private final PasswordChecks checks = new PasswordChecks(PasswordHash::matches);
    private final PasswordHash nobody;
    private final InstantSource clock;
    private final Replica replica;

    @Activate
    public Users(@Reference AppHost host) {
        this(host, InstantSource.system(), PasswordHash.ROUNDS);
    }

    Users(AppHost host, InstantSource clock, int rounds) {
        super(host.open("users", YangModuleInfoImpl.qnameOf("users")));
        this.clock = clock;
        nobody = PasswordHash.ofNobody(rounds);
        ConfigTree<Directory> stored = app.config("users", Directory.Stored.class).map(Directory::of);
        replica = new Replica(app, stored);
        new UserRpcs(app, stored, replica, clock, rounds).add();
        UserCommands.add(app, () -> replica.current().byName().keySet().stream());
    }

    @Override
    public boolean ready() {
        return replica.loaded();
    }

    @Override
    public Optional<User> byToken(String token) {
        return replica.current().holder(token, clock.instant());
    }

    @Override
    public Optional<User> byPassword(String name, String password, String client) throws Busy {
        if (Credentials.isToken(password)) {
            return byToken(password).filter(user -> user.name().equals(name));
        }
        PasswordHash hash = replica.current().find(name).map(Directory.Entry::password).orElse(nobody);
        // The user may have gone while the check waited for its turn.
        return checks.matches(name, hash, password, client)
            ? replica.current().find(name).filter(entry -> entry.password().equals(hash)).map(Directory.Entry::user)
            : Optional.empty();
    }
}
