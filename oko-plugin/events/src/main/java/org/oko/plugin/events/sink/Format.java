package org.oko.plugin.events.sink;

import java.util.List;
import org.oko.plugin.events.ledger.Notice;

/** How one type of receiver is told. */
interface Format {
    /** For notices that came up together. */
    List<Message> messages(List<Notice> notices);

    /** For a receiver that forgets an alarm unless it hears of it again and again. */
    default List<Message> reminders(List<Notice> standing) {
        return List.of();
    }
}
