package org.oko.systemtests.vswitch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.oko.vswitch.client.RuleRequest.rule;

import java.util.stream.IntStream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.oko.bpf.Target;
import org.oko.vswitch.client.Requests;
import org.oko.vswitch.client.RuleRequest;
import org.oko.vswitch.client.SamplePrograms;
import org.oko.vswitch.flow.FlowMod.Command;

/** The limits of upstream Oko. Passing on that switch too shows that our imitation of it is true. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class UpstreamLimitsConformance extends DialectConformance {
    @Override
    Target target() {
        return Target.UPSTREAM;
    }

    @Test
    void thereAreNoExtensions() {
        assertThat(error(Requests.capabilities())).isEqualTo("(1,3)");
        assertThat(error(Requests.loadProgram(newProgramId(), SamplePrograms.queuesSources(4)))).isEqualTo("(1,5)");
    }

    @Test
    void aStrictDeleteByCookieMissesARuleWithAProgram() {
        controller.require(rule(0, 20, UDP).program(load(SamplePrograms.returnsTtl(target()))).cookie(9, 0).add(),
            rule(0, 20, UDP).cookie(9, -1).as(Command.DELETE_STRICT));
        assertThat(rules()).hasSize(1);
    }

    /** Last, because the loss is for good. */
    @Test
    @Order(Integer.MAX_VALUE)
    void eachAddOverARuleWithAProgramLosesOneOfTheBudgetOf255() {
        int program = load(SamplePrograms.returnsTtl(target()));
        check(() -> assertThat(fill(program)).isEqualTo(255));
        controller.require(RuleRequest.deleteAll());
        check(() -> assertThat(controller.exchange(rule(0, 1, UDP).program(program).add())).isEmpty());
        controller.require(rule(0, 1, UDP).program(program).add());
        check(() -> assertThat(fill(program)).isEqualTo(254));
    }

    /** Adds rules at unused priorities until the switch refuses, and returns how many it then has. */
    private int fill(int program) {
        var used = rules().stream().map(rule -> rule.u16(12)).toList();
        controller.exchange(IntStream.rangeClosed(1, 300).filter(priority -> !used.contains(priority))
            .mapToObj(priority -> rule(0, priority, UDP).program(program).add()).toArray(byte[][]::new));
        return rules().size();
    }
}
