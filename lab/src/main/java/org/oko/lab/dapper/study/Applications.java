package org.oko.lab.dapper.study;

/** Both ends of one scenario's connection. Nothing here blocks. Times are on the relay's clock. */
interface Applications {
    /** Does what is due by the clock. Call it about every millisecond. */
    void tick(long now);

    /** A packet has reached the end that receives the data. */
    void read(long now);

    /** A packet has reached the end that sends the data. */
    void write(long now);

    Truth.Ends truth();
}
