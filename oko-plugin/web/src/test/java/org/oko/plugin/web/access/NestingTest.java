package org.oko.plugin.web.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class NestingTest {
    @Test
    void bracketsInJsonStringsAreText() {
        assertThat(Nesting.ofJson("{\"a\": [{\"b\": \"{{\\\"[[[\\\\\"}, {}]}".getBytes(UTF_8))).isEqualTo(3);
    }

    @Test
    void tagsInXmlCommentsAndCharacterDataAreText() {
        String xml = "<?xml version='1.0'?><a><!-- <x><y> --><b/><c><![CDATA[<d><e>]]></c><c></c></a>";
        assertThat(Nesting.ofXml(xml.getBytes(UTF_8))).isEqualTo(2);
    }
}
