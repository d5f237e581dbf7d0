package org.oko.systemtests.product;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.net.http.HttpRequest.BodyPublishers;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.oko.systemtests.SharedController;
import org.oko.tools.run.Restconf;

/** The IETF's types come with patterns and without messages. */
class ValueErrorsTest {
    private static final String FIREWALL = "/rests/data/oko-firewall:firewall";
    private static final String JSON = "application/yang-data+json";
    private static final String POLICY = "{'policy':[{'name':'typo','aces':{'ace':[{'name':'web','matches':{'ipv4':"
        + "{'source-ipv4-network':'10.0.0.300/8'}},'actions':{'forwarding':'accept'}}]}}]}";
    private static final String XML = "<policy xmlns='urn:oko:firewall'><name>typo</name><aces><ace>"
        + "<name>web</name><matches><ipv4><source-ipv4-network>10.0.0.300/8</source-ipv4-network></ipv4></matches>"
        + "</ace></aces></policy>";

    static Stream<Arguments> requests() {
        return Stream.of(arguments("PUT", FIREWALL + "/policy=typo", JSON, POLICY),
            arguments("PUT", FIREWALL, JSON, "{'oko-firewall:firewall':" + POLICY + "}"),
            arguments("POST", FIREWALL, JSON, POLICY),
            arguments("POST", "/rests/operations/oko-firewall:commit-policy", JSON, "{'input':" + POLICY + "}"),
            arguments("PATCH", FIREWALL, "application/yang-patch+json", "{'ietf-yang-patch:yang-patch':{'patch-id':"
                + "'p','edit':[{'edit-id':'1','operation':'merge','target':'/policy=typo','value':" + POLICY + "}]}}"),
            arguments("PUT", FIREWALL + "/policy=typo", "application/yang-data+xml", XML));
    }

    @ParameterizedTest(name = "{0} {1} {2}")
    @MethodSource("requests")
    void aValueThatMissesAPatternIsNamed(String method, String path, String type, String body) {
        Restconf restconf = SharedController.get().restconf();

        Restconf.Answer answer = restconf.send(restconf.request(path).header("Content-Type", type)
            .method(method, BodyPublishers.ofString(body.replace('\'', '"'))).build());

        assertThat(answer.status()).as(answer.body()).isEqualTo(400);
        assertThat(answer.json().findPath("error-message").asText()).as(answer.body())
            .contains("10.0.0.300/8", type.endsWith("xml") ? "does not match" : "ace[0].matches.ipv4.source-ipv4");
    }
}
