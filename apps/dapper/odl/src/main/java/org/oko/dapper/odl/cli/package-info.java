/** The {@code dapper:} console commands. */
package org.oko.dapper.odl.cli;
