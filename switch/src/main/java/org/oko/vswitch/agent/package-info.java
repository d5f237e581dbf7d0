/** The OpenFlow agent: connections to controllers, and the answer to each message. */
package org.oko.vswitch.agent;
