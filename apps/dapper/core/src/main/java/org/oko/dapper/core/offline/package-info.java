/** Runs the switch's program and the controller's diagnosis on a capture file. */
package org.oko.dapper.core.offline;
