/**
 * The bytes of the Oko dialect and its extensions, as docs/protocol.md defines them. Imports only Netty's buffers and
 * {@code lib}, and shares nothing with the switch's codecs, so that each checks the other.
 */
package org.oko.plugin.openflow.wire;
