package org.oko.plugin.impl.session;

import org.oko.plugin.api.Metrics;
import org.oko.plugin.api.Metrics.Counter;

/** The plugin's own counters, over all switches. */
record Meters(Counter attachments, Counter declarations, Counter failures, Counter repairs, Counter pushes,
        Counter packets, Counter missed, Counter unclaimed, Counter failedPolls) {
    static Meters in(Metrics metrics) {
        return new Meters(
            metrics.counter("oko_switch_attachments_total", "Times that an Oko switch was attached to this node"),
            metrics.counter("oko_declarations_total", "Declarations of a stage that a switch confirmed"),
            metrics.counter("oko_declaration_failures_total", "Declarations of a stage that were refused"),
            metrics.counter("oko_repairs_total", "Times that a stage was found changed on a switch and put back"),
            metrics.counter("oko_pushes_total", "SEND_MAPS messages received"),
            metrics.counter("oko_packet_ins_total", "Packets that the plugin's rules sent to the controller"),
            metrics.counter("oko_subscriber_missed_total", "Events that a slow subscriber missed"),
            metrics.counter("oko_unclaimed_events_total", "Pushes and packets of a stage that no app had declared"),
            metrics.counter("oko_poll_failures_total", "Polls of a subscribed map that failed"));
    }
}
