package org.oko.dapper.core.report;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.oko.dapper.core.diagnosis.Units;

/**
 * A report's part about floods.
 *
 * @param more whether there were more than these
 */
public record Attacks(List<Attack> attacks, boolean more) {
    /**
     * One attack. Its figures are those of the whole attack, which may have hit other addresses too.
     *
     * @param victims those among the report's addresses
     * @param blocked when a switch first confirmed a mitigation
     */
    public record Attack(Instant start, Optional<Instant> end, Optional<Instant> blocked, List<String> kinds,
            List<String> victims, boolean outbound, long packetsPerSecond, long bitsPerSecond, long dropped) {
        public Attack {
            kinds = List.copyOf(kinds);
            victims = List.copyOf(victims);
        }

        List<String> cells() {
            return List.of(Page.time(start.toEpochMilli()), end.map(this::since).orElse("not over yet"),
                String.join(", ", kinds) + (outbound ? ", sent from the protected network" : ""),
                victims.isEmpty() ? "the protected network" : String.join(", ", victims),
                Page.number(packetsPerSecond) + " packets/s"
                    + (bitsPerSecond == 0 ? "" : ", " + Units.bitsPerSecond(bitsPerSecond)),
                blocked.map(time -> "Filtered after " + since(time)).orElse("No filter was put in force") + "; "
                    + Page.count(dropped, "packet") + " dropped");
        }

        private String since(Instant time) {
            return Units.micros(1000 * Math.max(0, Duration.between(start, time).toMillis()));
        }
    }

    public Attacks {
        attacks = List.copyOf(attacks);
    }

    String headline() {
        return attacks.isEmpty() && !more ? "No attack was recorded." : (more ? "At least " : "")
            + Page.count(attacks.size(), "attack") + (attacks.size() == 1 ? " was" : " were") + " recorded.";
    }

    void write(Page page) {
        page.element("h2", "Attacks").element("p", headline());
        if (!attacks.isEmpty()) {
            page.table(List.of("Began", "Lasted", "Kind", "Addresses", "Peak", "Defence"),
                attacks.stream().map(Attack::cells).toList());
            page.aside("The figures are those of each whole attack, which may have reached other addresses too.");
        }
    }
}
