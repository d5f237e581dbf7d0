package org.oko.vswitch.state;

import java.util.Optional;
import java.util.stream.Stream;
import org.oko.pipeline.Stage;
import org.oko.vswitch.flow.Flow;

/**
 * Where a controller that does not use the switch's stages keeps the built-in ones: in OpenFlow's tables, each behind a
 * gate table. It names the stage in each rule's cookie.
 */
public final class TableLayout {
    /** A gate, and two banks of tables. */
    public static final int STAGE_TABLES = 1 + 2 * Stage.TABLES;

    private static final int COOKIE_PREFIX = 0x4f4b;
    private static final int PREFIX_SHIFT = 48;
    private static final int STAGE_SHIFT = 45;

    private TableLayout() {
    }

    /** The built-in stage of this name, if it is one that has a gate. */
    public static Optional<Stage> stageNamed(String name) {
        return withGates().filter(stage -> stage.id().name().equals(name)).findAny();
    }

    public static int gate(Stage stage, int firstTable) {
        return firstTable + stage.ordinal() * STAGE_TABLES;
    }

    static Optional<Stage> stageOf(Flow flow) {
        return withGates().filter(stage -> flow.cookie() >>> STAGE_SHIFT
            == (COOKIE_PREFIX << PREFIX_SHIFT - STAGE_SHIFT | stage.ordinal())).findAny();
    }

    private static Stream<Stage> withGates() {
        return Stream.of(Stage.values()).filter(stage -> stage != Stage.FORWARDING);
    }
}
