package org.oko.plugin.admin.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.node.TextNode;
import org.junit.jupiter.api.Test;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.common.Uint32;
import org.opendaylight.yangtools.yang.model.ri.type.BaseTypes;
import org.opendaylight.yangtools.yang.model.ri.type.BitBuilder;

class LeafTypeTest {
    private static final QName NAME = QName.create("urn:test", "leaf");

    @Test
    void bitsAreTheSameInAnyOrderAndAnUnknownOneIsRefused() {
        LeafType flags = new LeafType("flags", BaseTypes.bitsTypeBuilder(NAME)
            .addBit(BitBuilder.create("syn", Uint32.ONE).build()).addBit(BitBuilder.create("ack", Uint32.TWO).build())
            .build());

        assertThat(flags.read("ack  syn")).isEqualTo(flags.fromStored(TextNode.valueOf("ack syn")))
            .isEqualTo(TextNode.valueOf("syn ack"));
        assertThatIllegalArgumentException().isThrownBy(() -> flags.read("syn,ack"))
            .withMessageContaining("any of syn, ack, with spaces");
    }

    @Test
    void aNumberMayHaveAnExponent() {
        LeafType share = new LeafType("share", BaseTypes.decimalTypeBuilder(NAME).setFractionDigits(3).build());

        assertThat(share.read("2.5E-01")).isEqualTo(share.fromStored(TextNode.valueOf("0.250")));
        assertThatIllegalArgumentException().isThrownBy(() -> share.read("1e-04")).withMessageContaining("3 digits");
    }
}
