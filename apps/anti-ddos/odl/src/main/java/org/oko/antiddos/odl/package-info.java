/** The thin edge between the anti-DDoS engine and OpenDaylight: config, state, RPCs and the cluster. */
package org.oko.antiddos.odl;
