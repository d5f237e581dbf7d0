/** {@code oko backup} and {@code oko restore}: the config of every Oko module and a node's history, in one file. */
package org.oko.tools.backup;
