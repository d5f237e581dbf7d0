/** The entry point of {@code ./oko} and what every command shares: exit status, JSON output and progress. */
package org.oko.tools.cli;
