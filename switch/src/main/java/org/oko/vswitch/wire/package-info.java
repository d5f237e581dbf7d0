/**
 * The bytes of OpenFlow 1.3, the Oko dialect and the extensions, as docs/protocol.md gives them. It shares nothing with
 * the controller's codecs, so that each checks the other.
 */
package org.oko.vswitch.wire;
