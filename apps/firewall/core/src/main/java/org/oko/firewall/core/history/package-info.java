/** What the firewall remembers: revisions of policies, and the log of denials. No ODL. */
package org.oko.firewall.core.history;
