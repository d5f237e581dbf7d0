package org.oko.app;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class HostBitsTest {
    @Test
    void textWithASlashThatIsNoPrefixIsPassedOver() throws IOException {
        String config = """
            {"remark": "tcp/udp", "url": "http://192.0.2.1/x", "source": ["10.0.0.0/8", "10.1.2.3/16"]}""";

        assertEquals(List.of("source: 10.1.2.3/16 has host bits set, and is read as 10.1.0.0/16"),
            HostBits.in(new ObjectMapper().readTree(config)));
    }
}
