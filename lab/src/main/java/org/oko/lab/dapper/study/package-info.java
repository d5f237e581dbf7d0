/** Measures Dapper against real Linux connections with known bottlenecks. Needs root. */
package org.oko.lab.dapper.study;
