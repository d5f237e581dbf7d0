/**
 * Undoes what taps, mirrors and capture tools do to traffic, and counts it. Imports the JDK and the package above.
 */
package org.oko.packet.mend;
