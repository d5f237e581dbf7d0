package org.oko.systemtests.operator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.oko.bpf.Alu;
import org.oko.bpf.Assembler;
import org.oko.bpf.BpfObject;
import org.oko.bpf.Helper;
import org.oko.bpf.Insn;
import org.oko.bpf.MapDef;
import org.oko.bpf.MapType;
import org.oko.vswitch.EmbeddedSwitch;

class MapsTest extends OperatorTestBase {
    private static String address(EmbeddedSwitch device, String deployment, String map) {
        return "'switch':'%s','deployment':'%s','map':'%s'".formatted(device.id(), deployment, map);
    }

    @ParameterizedTest(name = "upstream limits: {0}")
    @ValueSource(booleans = {false, true})
    void aDumpOfAnEmptyAFullAndAnUnknownMapGivesNothingEverythingAndAnError(boolean upstreamLimits) {
        EmbeddedSwitch device = connect(upstreamLimits);
        load("count", example("count"));
        deploy("count", device.id(), UDP);
        String sources = address(device, "count", "sources");
        assertThat(rpc("list-map-entries", "{%s}", sources).toString()).isEqualTo(json("{'total':0}"));

        List<String> senders = IntStream.range(0, 1100).mapToObj(n -> "10.1." + n / 256 + "." + n % 256).toList();
        senders.forEach(sender -> device.inject(1, udp(sender, 53)));
        List<String> keys = new ArrayList<>();
        for (String cursor = ""; cursor != null;) {
            JsonNode page = rpc("list-map-entries", "{%s,'limit':400%s}", sources, cursor);
            keys.addAll(page.findValuesAsText("key"));
            cursor = page.has("next-cursor") ? ",'cursor':" + page.get("next-cursor") : null;
        }
        assertThat(keys).containsExactlyInAnyOrderElementsOf(senders.subList(0, 1024));

        assertRefused(restconf.tryRpc("oko:update-map-entries",
            json("{%s,'entry':[{'key':'10.9.9.9','value':'packets=1'}]}", sources)),
            "refused an update of map 'sources'");
        assertRefused(restconf.tryRpc("oko:list-map-entries", json("{%s}", address(device, "count", "nope"))),
            "has no map 'nope'; it has [sources]");
    }

    @ParameterizedTest(name = "upstream limits: {0}")
    @ValueSource(booleans = {false, true})
    void anAddressThatIsWrittenIsTheOneReadBackAndTheOneThatHits(boolean upstreamLimits) {
        EmbeddedSwitch device = connect(upstreamLimits);
        load("acl", example("acl"));
        deploy("acl", device.id(), UDP + "," + DROP);
        String acl = address(device, "acl", "acl");

        rpc("update-map-entries", "{%s,'entry':[{'key':'source=172.16.0.14','value':'decision=DENY'}]}", acl);

        assertThat(device.forwards(1, udp("172.16.0.14", 53))).isFalse();
        assertThat(device.forwards(1, udp("14.0.16.172", 53))).isTrue();
        JsonNode entry = rpc("get-map-entries", "{%s,'key':['source=172.16.0.14']}", acl).path("entry").path(0);
        assertThat(entry.path("key").asText()).isEqualTo("source=172.16.0.14 port=0");
        assertThat(entry.path("value").asText()).isEqualTo("decision=DENY packets=1");
    }

    @Test
    void anObjectWithoutTypeInformationIsReadAndWrittenInHexadecimal() {
        EmbeddedSwitch device = connect(false);
        BpfObject lookup = new Assembler().storeImm(4, Insn.R10, -4, 0x04030201).mov(Insn.R2, Insn.R10)
            .aluImm(Alu.ADD, Insn.R2, -4).loadMap(Insn.R1, new MapDef("raw", MapType.HASH, 4, 2, 8, 0))
            .call(Helper.LOOKUP).movImm(Insn.R0, 0).exit().build();
        rpc("load-program", "{'name':'raw','elf':'%s'}", Base64.getEncoder().encodeToString(lookup.elf()));
        deploy("raw", device.id(), UDP);

        rpc("update-map-entries", "{%s,'entry':[{'key':'AC10000E','value':'beef'}]}", address(device, "raw", "raw"));

        JsonNode entry = rpc("list-map-entries", "{%s}", address(device, "raw", "raw")).path("entry").path(0);
        assertThat(entry.path("key").asText() + " " + entry.path("value").asText()).isEqualTo("ac10000e beef");
    }
}
