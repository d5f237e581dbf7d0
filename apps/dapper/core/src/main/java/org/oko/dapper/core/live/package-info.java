/** Watches switches and keeps the table of live flows. Knows nothing of OpenDaylight. */
package org.oko.dapper.core.live;
