package org.oko.plugin.api;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import org.oko.packet.IpPrefix;
import org.oko.packet.PrefixSet;
import org.opendaylight.yangtools.concepts.Registration;

/**
 * The named sets of addresses that apps share, as this node has them. No method blocks. A set that is missing is never
 * given as an empty one, and a set that has not changed stays the same object.
 */
public interface AddressSets {
    /** The addresses that one app never blocks. Closing it leaves them as they are, like the app's rules. */
    interface Allowance extends Registration {
        void set(Collection<IpPrefix> prefixes, Collection<String> sets);
    }

    /** The set, for a rule that lets its addresses through. */
    Optional<PrefixSet> find(String name);

    /** The set, for a rule that blocks its addresses: one that follows a feed comes without those that are allowed. */
    Optional<PrefixSet> findToBlock(String name);

    /** Whether it is too early to say what the set holds. Its user should leave the switches as they are. */
    boolean isLoading(String name);

    /** Why a set is not found, as a sentence that names it. */
    String whyMissing(String name);

    /** Reports that any set may have changed, on any thread. The listener must not block. */
    Registration listen(Runnable changed);

    /**
     * Says which sets an app's config names now. Such a set stays in force if it is deleted, and one that is missing
     * raises an alarm.
     *
     * @param users what names each set, such as {@code policy 'edge'}, by the name of the set
     */
    void use(String app, Map<String, String> users);

    /** For an app that has addresses which no feed may block. Feeds count as loading until it has first set them. */
    Allowance allowance(String app);
}
