package org.oko.antiddos.odl;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashSet;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.antiddos.core.model.Attack;
import org.oko.antiddos.core.model.Event;
import org.oko.antiddos.core.model.Mitigation;
import org.oko.antiddos.core.model.MitigationReport;
import org.oko.antiddos.core.model.Names;
import org.oko.antiddos.core.model.Remedy;
import org.opendaylight.yang.gen.v1.urn.ietf.params.xml.ns.yang.ietf.yang.types.rev130715.DateAndTime;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.AntiDdosEvent;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.AntiDdosEventBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.AttackFields;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.MitigationFields;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.PacketRate;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.Percent;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.TrafficKind;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.Treatment;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.attack.fields.MitigationBuilder;
import org.opendaylight.yang.gen.v1.urn.oko.anti.ddos.rev261225.list.attacks.output.AttackBuilder;
import org.opendaylight.yangtools.binding.util.BindingMap;
import org.opendaylight.yangtools.yang.common.Decimal64;
import org.opendaylight.yangtools.yang.common.Uint32;
import org.opendaylight.yangtools.yang.common.Uint64;

/** The model's groupings, from the engine's values. */
final class Fields {
    private static final int PERCENT_DIGITS = 3;

    private Fields() {
    }

    static MitigationFields of(MitigationReport report) {
        Mitigation mitigation = report.mitigation();
        Remedy remedy = mitigation.remedy();
        BigDecimal percent = BigDecimal.valueOf(Math.min(100, 100 * remedy.collateral()))
            .setScale(PERCENT_DIGITS, RoundingMode.HALF_UP);
        return new MitigationBuilder().setId(mitigation.id()).setService(mitigation.service())
            .setKind(TrafficKind.ofName(Names.of(remedy.kind()))).setSignature(remedy.signature()).setOs(remedy.os())
            .setTreatment(remedy.drops() ? Treatment.Drop : Treatment.RateLimit)
            .setRateLimit(remedy.drops() ? null : new PacketRate(Uint32.valueOf(remedy.rateLimit())))
            .setCollateral(new Percent(Decimal64.valueOf(percent).scaleTo(PERCENT_DIGITS))).setReason(remedy.reason())
            .setManual(mitigation.manual()).setState(MitigationFields.State.ofName(Names.of(report.state())))
            .setCreated(time(mitigation.created())).setInstalled(time(report.installed()))
            .setExpires(time(mitigation.expires())).setDropped(Uint64.valueOf(report.dropped())).build();
    }

    static AttackFields of(Attack attack) {
        return new AttackBuilder().setId(attack.id()).setService(attack.service())
            .setKind(TrafficKind.ofName(Names.of(attack.kind()))).setStart(time(attack.start()))
            .setDetected(time(attack.detected())).setMitigated(time(attack.mitigated())).setEnd(time(attack.end()))
            .setPeakRate(Uint64.valueOf(attack.peakRate())).setDropped(Uint64.valueOf(attack.dropped()))
            .setVictim(new LinkedHashSet<>(attack.victims())).setSwitch(new LinkedHashSet<>(attack.switches()))
            .setMitigation(attack.mitigations().stream().map(report -> new MitigationBuilder(of(report)).build())
                .collect(BindingMap.toOrderedMap())).build();
    }

    static AntiDdosEvent of(Event event) {
        return new AntiDdosEventBuilder().setEvent(Names.of(event.type())).setTime(time(event.time()))
            .setService(event.service()).setAttackId(event.attack()).setMitigationId(event.mitigation())
            .setMessage(event.message()).build();
    }

    static long millis(@Nullable DateAndTime time, long absent) {
        try {
            return time == null ? absent : OffsetDateTime.parse(time.getValue()).toInstant().toEpochMilli();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    private static @Nullable DateAndTime time(long millis) {
        return millis == 0 ? null : new DateAndTime(Instant.ofEpochMilli(millis).toString());
    }
}
