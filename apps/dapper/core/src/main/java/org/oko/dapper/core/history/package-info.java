/** The form in which the history keeps finished intervals, and the times that it covers. */
package org.oko.dapper.core.history;
