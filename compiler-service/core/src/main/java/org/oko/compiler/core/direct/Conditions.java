package org.oko.compiler.core.direct;

import static org.oko.compiler.core.direct.Registers.IP;
import static org.oko.compiler.core.direct.Registers.TCP;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.oko.bpf.Alu;
import org.oko.compiler.core.direct.OptionValues.Fact;
import org.oko.compiler.core.direct.Value.Computed;
import org.oko.compiler.core.direct.Value.Load;
import org.oko.p0f.Quirk;
import org.oko.p0f.Signature;
import org.oko.p0f.Window;

/** Turns all of a signature but its layout into ranges that values must lie in, the most telling ones first. */
final class Conditions {
    private final Map<Value, Range> ranges = new LinkedHashMap<>();
    private final Signature signature;
    private final Set<Quirk> quirks;
    private boolean possible = true;

    private Conditions(Signature signature, int version) {
        this.signature = signature;
        quirks = signature.quirksFor(version);
    }

    /** Empty if no packet of this version, with these options, can match. */
    static Optional<Map<Value, Range>> of(Signature signature, int version, boolean synAck, OptionValues options) {
        var conditions = new Conditions(signature, version);
        conditions.numbers(version, options);
        if (version == 4) {
            conditions.ipv4();
        } else {
            conditions.ipv6();
        }
        conditions.tcp(synAck);
        conditions.options(options);
        conditions.multiple(version, options);
        return conditions.possible ? Optional.of(conditions.ranges) : Optional.empty();
    }

    private void numbers(int version, OptionValues options) {
        Window window = signature.window();
        if (window.kind() == Window.Kind.EXACT) {
            exactly(Value.WINDOW, window.value());
        } else if (window.kind() == Window.Kind.MODULO) {
            exactly(new Computed(Value.WINDOW, Alu.MOD, window.value()), 0);
        }
        exactly(options.get(Fact.MSS), signature.mss());
        exactly(options.get(Fact.SCALE), signature.scale());
        within(new Load(1, IP, version == 4 ? 8 : 7), new Range(signature.ttl().lowest(), signature.ttl().value()));
        if (signature.payload() != Signature.ANY) {
            flag(new Load(8, Registers.STACK, Registers.PAYLOAD_SLOT), signature.payload() == 1);
        }
    }

    private void ipv4() {
        require(signature.ipOptions() % 4 == 0 && signature.ipOptions() <= 40);
        boolean dontFragment = has(Quirk.DONT_FRAGMENT);
        exactly(new Load(1, IP, 6), (dontFragment ? 0x40 : 0) | (has(Quirk.RESERVED_BIT) ? 0x80 : 0));
        require(!has(dontFragment ? Quirk.ZERO_ID : Quirk.ID_WITH_DF));
        flag(new Load(2, IP, 4), dontFragment ? has(Quirk.ID_WITH_DF) : !has(Quirk.ZERO_ID));
        exactly(new Load(1, IP, 0), 0x45 + signature.ipOptions() / 4);
        ecn(0x03);
    }

    private void ipv6() {
        require(signature.ipOptions() == 0 && !has(Quirk.RESERVED_BIT));
        flag(new Computed(new Load(1, IP, 1), Alu.AND, 0x0f).or(new Load(2, IP, 2)), has(Quirk.FLOW_LABEL));
        ecn(0x30);
    }

    private void ecn(int ipBits) {
        // CWR, ECE and NS, as a little-endian load sees them.
        Value inTcp = new Computed(new Load(2, TCP, 12), Alu.AND, 0xc001);
        flag(new Computed(new Load(1, IP, 1), Alu.AND, ipBits).or(inTcp), has(Quirk.ECN));
    }

    private void tcp(boolean synAck) {
        flag(new Load(4, TCP, 4), !has(Quirk.ZERO_SEQUENCE));
        require(!has(synAck ? Quirk.STRAY_ACK : Quirk.ZERO_ACK) && !(synAck && has(Quirk.TIMESTAMP_ECHO)));
        if (synAck) {
            flag(new Load(4, TCP, 8), !has(Quirk.ZERO_ACK));
        } else {
            flag(new Computed(new Load(1, TCP, 8), Alu.AND, 1), has(Quirk.STRAY_ACK));
        }
        exactly(new Computed(new Load(1, TCP, 13), Alu.AND, 0x28),
            (has(Quirk.URGENT) ? 0x20 : 0) | (has(Quirk.PUSH) ? 0x08 : 0));
        flag(has(Quirk.URGENT) ? Value.ZERO : new Load(2, TCP, 18), has(Quirk.STRAY_URGENT));
    }

    private void options(OptionValues options) {
        flag(options.get(Fact.EXCESSIVE_SCALE), has(Quirk.EXCESSIVE_SCALE));
        flag(options.get(Fact.ZERO_TIMESTAMP), has(Quirk.ZERO_TIMESTAMP));
        flag(options.get(Fact.TIMESTAMP_ECHO), has(Quirk.TIMESTAMP_ECHO));
        flag(options.get(Fact.DATA_AFTER_EOL), has(Quirk.DATA_AFTER_EOL));
        flag(options.get(Fact.BAD), has(Quirk.BAD_OPTIONS));
    }

    private void multiple(int version, OptionValues options) {
        Window window = signature.window();
        if (window.kind() == Window.Kind.MSS || window.kind() == Window.Kind.MTU) {
            Value mss = options.get(Fact.MSS);
            require(!mss.equals(Value.ZERO) && (signature.mss() < 0 || signature.mss() >= Window.MIN_MSS));
            exactly(new Value.Multiple(version, mss, options.get(Fact.TIMESTAMP)),
                window.value() + (window.kind() == Window.Kind.MTU ? Value.Multiple.MTU : 0));
        }
    }

    private void require(boolean condition) {
        possible = possible && condition;
    }

    private boolean has(Quirk quirk) {
        return quirks.contains(quirk);
    }

    private void exactly(Value value, int wanted) {
        if (wanted != Signature.ANY) {
            within(value, Range.only(wanted));
        }
    }

    private void flag(Value value, boolean set) {
        switch (value) {
            case Value.Above(Value operand, int bound) ->
                within(operand, set ? Range.from(bound + 1) : new Range(0, bound));
            case Value.Below(Value operand, int bound) ->
                within(operand, set ? new Range(0, bound - 1) : Range.from(bound));
            default -> within(value, set ? Range.from(1) : Range.only(0));
        }
    }

    private void within(Value value, Range range) {
        if (value instanceof Value.Constant(int known)) {
            require(range.contains(known));
        } else {
            Range both = ranges.merge(value, range, Range::intersect);
            require(both.low() <= both.high());
        }
    }
}
