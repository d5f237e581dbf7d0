package org.oko.plugin.events.sink;

/**
 * What one request or connection carries to a sink.
 *
 * @param events how many are news, and so count as sent or lost
 */
record Message(int events, Attempt attempt) {
    /** One try, which ends within seconds. */
    interface Attempt {
        void run() throws Undelivered, InterruptedException;
    }
}
