/** The TCP signatures of p0f 3: their grammar, the fingerprint of a packet, and the database. Imports lib/packet. */
package org.oko.p0f;
