/** What outlives the process or leaves it: stored attacks and baselines, and webhooks. */
package org.oko.antiddos.core.history;
