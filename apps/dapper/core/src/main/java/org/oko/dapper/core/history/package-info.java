/** Finished intervals on disk, in H2's store, bounded by age and size. */
package org.oko.dapper.core.history;
