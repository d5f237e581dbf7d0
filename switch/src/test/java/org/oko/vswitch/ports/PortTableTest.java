package org.oko.vswitch.ports;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PortTableTest {
    @Test
    void aNumberIsGivenAgainOnlyWhenNoneIsLeftAndThenTheLongestUnused() throws IOException {
        PortTable table = new PortTable(List.of("t*", "eth0"), 4, null);
        Stream.of("t1", "t2", "t3").forEach(name -> table.assign(name, any -> true));
        assertThat(table.assign("t4", any -> true)).isEmpty();
        table.left("t3");
        table.left("t1");
        assertThat(table.assign("t4", "t2"::equals)).hasValue(4);
        assertThat(Stream.of("eth0", "t1", "t2", "t3").map(name -> table.numberOf(name).orElse(0)))
            .containsExactly(1, 2, 3, 0);
    }

    @ParameterizedTest
    @CsvSource({"tap*,tap,true", "tap*,tap12,true", "tap*,vtap1,false", "eth?,eth10,false", "eth?.*,eth1.100,true",
        "eth0.1,eth001,false", "**0,veth0,true", "*a*b,abab,true", "*a*b,abba,false"})
    void aPatternMatchesWholeNames(String pattern, String name, boolean matches) {
        assertThat(new Selector(pattern).matches(name)).isEqualTo(matches);
    }
}
