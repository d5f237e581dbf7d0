package org.oko.plugin.web.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TenantInputTest {
    private static Optional<String> of(String body) {
        return TenantInput.of("acme", body.replace('\'', '"').getBytes(StandardCharsets.UTF_8))
            .map(input -> new String(input, StandardCharsets.UTF_8).replace('"', '\''));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \n", "{}", "{'input':{}}", "{'oko-tenant:input':{'oko-tenant:tenant':'acme'}}",
        "{'input':{'tenant':'acme','tenant':'acme'}}"})
    void theCallersTenantIsPutInOnce(String body) {
        assertThat(of(body)).contains("{'input':{'tenant':'acme'}}");
    }

    @Test
    void theOtherLeavesPassAsTheyWereWritten() {
        String leaves = "'n':18446744073709551615,'d':0.10000000000000000001,'e':[null],'s':'\u00e9\\n\\'','b':true,"
            + "'rule':[{'tenant':'other','port':[1,2]},{}]";
        assertThat(of("{'input':{" + leaves + "}}")).contains("{'input':{'tenant':'acme'," + leaves + "}}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{'input':{'tenant':'other'}}", "{'input':{'oko-tenant:tenant':'other'}}",
        "{'input':{'tenant':'acme','tenant':'other'}}", "{'input':{'tenant':'other','tenant':'acme'}}",
        "{'input':{'t\\u0065nant':'other'}}", "{'input':{},'oko-tenant:input':{'tenant':'other'}}",
        "{'input':{'tenant':['acme']}}", "{'input':{'tenant':null}}", "{'input':{'tenant':'Acme'}}",
        "{'input':{':tenant':'other'}}", "{'tenant':'other'}", "{'x':1,'input':{'tenant':'other'}}"})
    void anySpellingOfAnotherTenantIsRefused(String body) {
        assertThat(of(body)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"[]", "null", "{'input':[{'tenant':'other'}]}", "{'name':'x'}", "{'input':{'a':[",
        "{}{'input':{'tenant':'other'}}", "{input:{tenant:other}}", "<input><tenant>other</tenant></input>"})
    void whatIsNoInputInJsonIsRefusedAsSuch(String body) {
        assertThatIllegalArgumentException().isThrownBy(() -> of(body)).withMessageContaining("JSON");
    }
}
