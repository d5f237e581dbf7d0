/** What every command shares: exit status, JSON output, progress and cleanup. Imports no other part of Oko. */
package org.oko.cli;
