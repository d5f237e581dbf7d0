package org.oko.vswitch.agent;

/** A controller's role. The ordinal is the code on the wire. */
enum Role {
    NO_CHANGE, EQUAL, MASTER, SLAVE
}
