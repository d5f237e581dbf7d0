package org.oko.bpf.verify;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.bpf.verify.Linear.Symbol;

/** What the comparisons on the way here have shown: linear expressions that are at least zero. Immutable. */
final class Facts {
    private static final int MAX_FACTS = 48;
    /** How many facts one proof may chain. */
    private static final int MAX_DEPTH = 3;
    /** How many combinations one proof may try. */
    private static final int MAX_TRIES = 256;
    private static final Linear[] NONE = {};

    private final Context context;
    /** The oldest first. No two have the same terms, and a lone term has the factor 1 or -1. */
    private final Linear[] known;

    Facts(Context context) {
        this(context, NONE);
    }

    private Facts(Context context, Linear[] known) {
        this.context = context;
        this.known = known;
    }

    List<Linear> all() {
        return Arrays.asList(known);
    }

    /** These facts and one more. What it says about the length alone is kept apart, to outlive its other terms. */
    Facts and(@Nullable Linear fact) {
        if (fact == null || fact.terms() == 0) {
            return this;
        }
        if (fact.terms() == 1) {
            return with(fact.divide(Math.abs(fact.factor(0))));
        }
        Linear need = fact.factorOf(Context.LENGTH.symbol(0)) == 1 ? Context.LENGTH.minus(fact) : null;
        long least = need == null ? 0 : quickLowerBound(need);
        return (least > 0 ? with(Context.LENGTH.plus(-least)) : this).with(fact);
    }

    private Facts with(@Nullable Linear fact) {
        if (fact == null || quickLowerBound(fact) >= 0) {
            return this;
        }
        int replaced = -1;
        for (int i = 0; i < known.length; i++) {
            if (known[i].sameTerms(fact)) {
                if (known[i].constant() <= fact.constant()) {
                    return this;
                }
                replaced = i;
            }
        }
        if (replaced < 0 && known.length == MAX_FACTS) {
            replaced = leastUseful();
        }
        Linear[] next = Arrays.copyOf(known, replaced < 0 ? known.length + 1 : known.length);
        if (replaced >= 0) {
            System.arraycopy(known, replaced + 1, next, replaced, known.length - replaced - 1);
        }
        next[next.length - 1] = fact;
        return new Facts(context, next);
    }

    private int leastUseful() {
        for (int i = 0; i < known.length; i++) {
            if (known[i].factorOf(Context.LENGTH.symbol(0)) <= 0) {
                return i;
            }
        }
        return known[0].terms() == 1 ? 1 : 0;
    }

    /** What these facts say about some symbols alone. Another is cancelled against a second fact, or by its range. */
    Facts about(Set<Integer> ids) {
        if (all().stream().allMatch(fact -> fact.uses(ids))) {
            return this;
        }
        Facts kept = new Facts(context, all().stream().filter(fact -> fact.uses(ids)).toArray(Linear[]::new));
        for (Linear fact : known) {
            if (fact.terms() > 1 && !fact.uses(ids)) {
                kept = kept.and(withoutOthers(fact, ids));
                for (Linear second : known) {
                    context.spend(1);
                    if (second.terms() > 1 && opposed(fact, second, ids)) {
                        kept = kept.and(withoutOthers(fact.plus(1, second), ids));
                    }
                }
            }
        }
        return kept;
    }

    private static boolean opposed(Linear one, Linear other, Set<Integer> ids) {
        return IntStream.range(0, one.terms())
            .anyMatch(i -> other.factorOf(one.symbol(i)) == -one.factor(i) && !ids.contains(one.symbol(i).id()));
    }

    private @Nullable Linear withoutOthers(@Nullable Linear fact, Set<Integer> ids) {
        Linear rest = fact;
        for (int i = 0; rest != null && i < fact.terms(); i++) {
            Symbol symbol = fact.symbol(i);
            if (!ids.contains(symbol.id())) {
                Linear extreme = Linear.constant(extreme(symbol, fact.factor(i) < 0));
                Linear change = extreme == null ? null : extreme.minus(Linear.of(symbol));
                rest = change == null ? null : rest.plus(fact.factor(i), change);
            }
        }
        return rest;
    }

    /** A lower bound from the range of each symbol alone. */
    long quickLowerBound(Linear goal) {
        return quickLowerBound(goal, 1);
    }

    /** The matching upper bound. */
    long quickUpperBound(Linear goal) {
        long negated = quickLowerBound(goal, -1);
        return negated == Linear.UNBOUNDED ? Long.MAX_VALUE : -negated;
    }

    private long quickLowerBound(Linear goal, int sign) {
        long sum = sign * goal.constant();
        for (int i = 0; i < goal.terms(); i++) {
            long factor = sign * goal.factor(i);
            long extreme = extreme(goal.symbol(i), factor > 0);
            if (!Linear.multiplyFits(factor, extreme) || !Linear.addFits(sum, factor * extreme)) {
                return Linear.UNBOUNDED;
            }
            sum += factor * extreme;
        }
        return sum;
    }

    private long extreme(Symbol symbol, boolean lowest) {
        for (Linear fact : known) {
            if (fact.terms() == 1 && fact.symbol(0).id() == symbol.id() && fact.factor(0) > 0 == lowest) {
                return lowest ? -fact.constant() : fact.constant();
            }
        }
        return lowest ? symbol.lo() : symbol.hi();
    }

    boolean proves(@Nullable Linear goal) {
        return lowerBound(goal, 0) >= 0;
    }

    /** The best lower bound that subtracting facts from the goal gives. It stops looking once it has enough. */
    long lowerBound(@Nullable Linear goal, long enough) {
        long best = Linear.UNBOUNDED;
        List<Linear> level = goal == null ? List.of() : List.of(goal);
        int tries = 0;
        for (int depth = 0; !level.isEmpty(); depth++) {
            List<Linear> deeper = new ArrayList<>();
            for (Linear candidate : level) {
                context.spend(1);
                best = Math.max(best, quickLowerBound(candidate));
                if (best >= enough) {
                    return best;
                }
                for (int i = known.length - 1; i >= 0 && depth < MAX_DEPTH && tries < MAX_TRIES; i--) {
                    Linear rest = known[i].terms() > 1 ? cancel(candidate, known[i]) : null;
                    if (rest != null) {
                        deeper.add(rest);
                        tries++;
                    }
                }
            }
            level = deeper;
        }
        return best;
    }

    /** The goal less the positive multiple of the fact that removes one of its terms, if there is one. */
    private static @Nullable Linear cancel(Linear goal, Linear fact) {
        for (int i = 0; i < fact.terms(); i++) {
            long factor = goal.factorOf(fact.symbol(i));
            if (factor != 0 && factor / fact.factor(i) > 0) {
                return goal.plus(-(factor / fact.factor(i)), fact);
            }
        }
        return null;
    }
}
