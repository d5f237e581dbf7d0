package org.oko.plugin.admin.users;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.oko.app.Json;
import org.oko.plugin.api.AccessControlState;
import org.oko.plugin.api.Logins;
import org.oko.plugin.api.User;
import org.oko.plugin.testkit.TestCluster;
import org.oko.plugin.testkit.TestNode;

class UsersTest {
    private static final User ALICE = new User("alice", User.Role.TENANT, "acme");
    private static final String PASSWORD = "correct h\u00f6rse: battery";
    private static final String CLIENT = "192.0.2.1";

    private volatile Instant now = Instant.parse("2027-01-01T00:00:00Z");
    private final TestCluster cluster = new TestCluster();
    private final TestNode node = cluster.node("member-1", Path.of("unused"));
    private final TestNode other = cluster.node("member-2", Path.of("unused"));
    private final Logins here = node.run(new Users(node.host, () -> now, 10));
    private final Logins there = other.run(new Users(other.host, () -> now, 10));

    @AfterEach
    void stop() {
        cluster.close();
    }

    private JsonNode rpc(String name, String input, Object... arguments) {
        return node.rpc("oko-users:" + name, input.formatted(arguments).replace('\'', '"'));
    }

    private JsonNode addAlice() {
        return rpc("add-user", "{'name':'alice','role':'tenant','tenant':'acme','password':'%s'}", PASSWORD);
    }

    private void passwordFile(String name) {
        node.host.setAccessControl(
            new AccessControlState.Fixed(true, List.of(new User(name, User.Role.ADMINISTRATOR, null))));
    }

    @Test
    void eachChangeCountsOnEveryNodeAsSoonAsItIsAnswered() throws Logins.Busy {
        assertThat(addAlice()).isEmpty();
        assertThat(there.byPassword("alice", PASSWORD, CLIENT)).contains(ALICE);
        assertThat(there.byPassword("alice", PASSWORD + "x", CLIENT)).isEmpty();
        assertThat(there.byPassword("bob", PASSWORD, CLIENT)).isEmpty();

        String token = rpc("create-token", "{'name':'alice'}").path("token").asText();
        String renewed = rpc("set-password", "{'name':'alice'}").path("password").asText();
        assertThat(there.byPassword("alice", PASSWORD, CLIENT)).isEmpty();
        assertThat(there.byPassword("alice", renewed, CLIENT)).contains(ALICE);
        assertThat(there.byToken(token)).contains(ALICE);

        rpc("remove-user", "{'name':'alice'}");
        assertThat(there.byPassword("alice", renewed, CLIENT)).isEmpty();
        assertThat(there.byToken(token)).isEmpty();
    }

    @Test
    void aTokenIsItsOwnUsersPasswordUntilItExpiresOrIsRevoked() throws Logins.Busy {
        addAlice();
        rpc("add-user", "{'name':'root','role':'administrator'}");
        String brief = rpc("create-token", "{'name':'alice','expires-in':60}").path("token").asText();
        String lasting = rpc("create-token", "{'name':'alice'}").path("token").asText();
        assertThat(here.byPassword("alice", brief, CLIENT)).contains(ALICE);
        assertThat(here.byPassword("root", brief, CLIENT)).isEmpty();
        assertThat(here.byToken(PASSWORD)).isEmpty();

        now = now.plusSeconds(60);
        assertThat(here.byToken(brief)).isEmpty();
        assertThat(here.byToken(lasting)).contains(ALICE);
        rpc("revoke-token", "{'name':'alice','id':'token-2'}");
        assertThat(here.byToken(lasting)).isEmpty();
    }

    @Test
    void onlySaltedHashesAreStoredAndNoneIsListed() {
        addAlice();
        rpc("add-user", "{'name':'bob','role':'viewer','password':'%s'}", PASSWORD);
        String token = rpc("create-token", "{'name':'alice','id':'vm'}").path("token").asText();
        JsonNode stored = cluster.config("oko-users:users");

        assertThat(stored.toString()).doesNotContain(PASSWORD, token.substring(4));
        assertThat(stored.findValuesAsText("password-hash")).hasSize(2).doesNotHaveDuplicates();
        assertThat(rpc("list-users", "{}").toString()).contains("alice", "vm").doesNotContain("hash");
        assertThatThrownBy(() -> rpc("create-token", "{'name':'alice','id':'vm'}")).hasMessageContaining("already");
    }

    /** The hash is from Python's hashlib. */
    @Test
    void aStoredHashIsStandardPbkdf2() {
        PasswordHash hash = new PasswordHash(
            "pbkdf2-sha512$1000$MDEyMzQ1Njc4OWFiY2RlZg$KDe9xjZyBHWA/VH8GPJlNRT6l4USOflCs6eVK/RITqc");
        assertThat(hash.matches(PASSWORD)).isTrue();
        assertThat(hash.matches("")).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        add-user     | {'name':'bob','role':'tenant'}                    | needs a tenant
        add-user     | {'name':'bob','role':'viewer','tenant':'acme'}    | needs the role tenant
        add-user     | {'name':'bob','role':'viewer','password':'short'} | 12 to 256 characters
        add-user     | {'name':'alice','role':'administrator'}           | a user alice already
        add-user     | {'name':'admin','role':'viewer'}                  | admin.password
        set-password | {'name':'admin'}                                  | admin.password
        remove-user  | {'name':'bob'}                                    | no user bob
        create-token | {'name':'bob'}                                    | no user bob
        revoke-token | {'name':'alice','id':'vm'}                        | no token vm
        """)
    void aRefusalNamesItsCauseAndChangesNothing(String name, String input, String cause) {
        passwordFile("admin");
        addAlice();
        JsonNode before = cluster.config("oko-users:users");
        assertThatThrownBy(() -> rpc(name, input)).hasMessageContaining(cause);
        assertThat(cluster.config("oko-users:users")).isEqualTo(before);
    }

    @Test
    void theConsoleManagesUsersAndAuditsNoSecret() throws Logins.Busy {
        String password = node.console("oko:user-add", "alice", "--role", "tenant", "--tenant", "acme")
            .replaceAll("(?s).*password: ", "").strip();
        String token = node.console("oko:user-token", "alice", "--id", "vm", "--expires-in", "60")
            .replaceAll("(?s).*token: ", "").strip();
        assertThat(here.byPassword("alice", password, CLIENT)).contains(ALICE);
        assertThat(here.byToken(token)).contains(ALICE);
        passwordFile("alice");
        assertThat(node.console("oko:users")).contains("acme", "vm (until 2027-01-01T00:01:00", "file", "shadowed");

        node.console("oko:user-revoke", "alice", "vm");
        node.console("oko:user-password", "alice");
        node.console("oko:user-remove", "alice");
        assertThat(node.audited).containsExactly("added the user alice as tenant acme", "made the token vm of alice",
            "revoked the token vm of alice", "renewed the password of alice", "removed the user alice");
    }

    @Test
    void moreUsersThanFitOneCommitAreRestoredAndManaged() throws Logins.Busy {
        String users = IntStream.range(0, 5000).mapToObj(number ->
                "{\"name\":\"u%d\",\"role\":\"viewer\",\"password-hash\":\"%s\"}"
                    .formatted(number, PasswordHash.of(PASSWORD, 1).text()))
            .collect(Collectors.joining(",", "{\"user\":[", "]}"));
        node.host.wholeConfig().replace(all -> all.set("oko-users:users", Json.YANG.read(users, JsonNode.class)));
        await().until(() -> there.byPassword("u4999", PASSWORD, CLIENT).isPresent());

        rpc("remove-user", "{'name':'u4999'}");
        assertThat(there.byPassword("u4999", PASSWORD, CLIENT)).isEmpty();
        assertThat(there.byPassword("u0", PASSWORD, CLIENT)).isPresent();
    }
}
