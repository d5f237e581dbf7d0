/** Connects Dapper to OpenDaylight: config, state, RPCs, notifications and metrics. */
package org.oko.dapper.odl;
