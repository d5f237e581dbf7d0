/** Ties detection to switches, on one thread. Imports nothing of OpenDaylight. */
package org.oko.antiddos.core.engine;
