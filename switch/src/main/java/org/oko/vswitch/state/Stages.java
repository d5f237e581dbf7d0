package org.oko.vswitch.state;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.pipeline.Field;
import org.oko.pipeline.Tenancy;
import org.oko.vswitch.flow.StageHeader;
import org.oko.vswitch.wire.ErrorCode;
import org.oko.vswitch.wire.Refusal;

/** The stages' headers. Like the rules, their changes can be undone until they settle. */
public final class Stages {
    private Map<Integer, StageHeader> byId = new HashMap<>();
    /** As they were before the first change that has not settled. */
    private @Nullable Map<Integer, StageHeader> settled;

    void put(StageHeader header) throws Refusal {
        if (header.id() == 0 || header.name().isEmpty() || header.name().length() > Limits.NAME_LENGTH) {
            throw ErrorCode.BAD_STAGE.because("A stage needs an id from 1, and a name of 1 to " + Limits.NAME_LENGTH
                + " characters");
        }
        if (byId.values().stream().anyMatch(other -> other.id() != header.id() && other.name().equals(header.name()))) {
            throw ErrorCode.BAD_STAGE.because("Another stage is named '" + header.name() + "'");
        }
        if (header.traffic().stream().anyMatch(match -> match.has(Field.METADATA))) {
            throw ErrorCode.BAD_STAGE.because("Stage '" + header.name() + "' cannot select its traffic by metadata");
        }
        if (!byId.containsKey(header.id()) && byId.size() >= Limits.STAGES) {
            throw ErrorCode.LIMIT.because("The switch holds its limit of " + Limits.STAGES + " stages");
        }
        if (header.tenancy().isPresent()) {
            requireRoomForTenant(header);
        }
        changing().put(header.id(), header);
    }

    private void requireRoomForTenant(StageHeader header) throws Refusal {
        if (header.id() > Limits.STAGES) {
            throw ErrorCode.BAD_STAGE.because("A tenant's stage needs an id of at most " + Limits.STAGES);
        }
        if (Stream.concat(Stream.of(header), byId.values().stream().filter(other -> other.id() != header.id()))
                .flatMap(stage -> stage.tenancy().stream()).mapToInt(tenancy -> tenancy.prefixes().size())
                .sum() > Tenancy.MAX_PREFIXES) {
            throw ErrorCode.LIMIT.because("A switch's tenants have at most " + Tenancy.MAX_PREFIXES + " prefixes");
        }
    }

    void remove(int id) {
        changing().remove(id);
    }

    void require(int id) throws Refusal {
        if (id != 0 && !byId.containsKey(id)) {
            throw ErrorCode.BAD_STAGE.because("There is no stage " + id);
        }
    }

    public List<StageHeader> inOrder() {
        return byId.values().stream().sorted(StageHeader.IN_ORDER).toList();
    }

    boolean hasUnsettledChanges() {
        return settled != null;
    }

    void undo() {
        byId = settled == null ? byId : settled;
        settled = null;
    }

    void settle() {
        settled = null;
    }

    private Map<Integer, StageHeader> changing() {
        if (settled == null) {
            settled = new HashMap<>(byId);
        }
        return byId;
    }
}
