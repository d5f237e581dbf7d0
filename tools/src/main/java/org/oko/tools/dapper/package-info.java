/** The diagnose command, and TCP traffic with known limits for the demo and the lab. */
package org.oko.tools.dapper;
