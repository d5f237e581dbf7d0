/** What outlives the process: stored attacks and baselines. */
package org.oko.antiddos.core.history;
