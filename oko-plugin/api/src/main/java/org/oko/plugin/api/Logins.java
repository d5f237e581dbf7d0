package org.oko.plugin.api;

import java.util.Optional;

/** Checks the credentials of the users in the config datastore. An OSGi service. */
public interface Logins {
    /** Too many passwords wait to be checked. */
    final class Busy extends Exception {
        private static final long serialVersionUID = 1L;

        public Busy() {
            super("Too many passwords wait to be checked; try again", null, false, false);
        }
    }

    /** False until this node has read the users. Till then every login fails. */
    boolean ready();

    Optional<User> byToken(String token);

    /**
     * The password may be a token of that user. A password that is new to this node takes its turn, and a while.
     *
     * @param client the address that the request came from
     */
    Optional<User> byPassword(String name, String password, String client) throws Busy;
}
