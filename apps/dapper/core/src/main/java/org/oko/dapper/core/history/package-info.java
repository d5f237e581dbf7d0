/** The form in which the history keeps finished intervals. */
package org.oko.dapper.core.history;
