/** Dapper beside tshark, tcptrace and the kernel's own view, and under load. */
package org.oko.bench.dapper;
