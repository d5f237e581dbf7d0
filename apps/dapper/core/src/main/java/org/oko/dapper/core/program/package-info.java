/** The BPF program: its stage on a switch, and its records as Java reads them. Imports only {@code lib}. */
package org.oko.dapper.core.program;
