package org.oko.bpf.verify;

import java.util.Arrays;
import java.util.Set;
import org.eclipse.jdt.annotation.Nullable;

/**
 * A sum of multiples of unknown numbers, plus a constant, in true integers that never wrap. Operations return null
 * when the result would have too many terms or numbers too large to be of use.
 */
final class Linear {
    /** A lower bound that says nothing. */
    static final long UNBOUNDED = Long.MIN_VALUE;
    static final Linear ZERO = new Linear(new Symbol[0], new long[0], 0);

    private static final int MAX_TERMS = 16;
    private static final long LIMIT = 1L << 56;

    /** A number that is fixed during a run but not known before it. */
    record Symbol(int id, long lo, long hi) {
    }

    /** In the order of their ids. */
    private final Symbol[] symbols;
    private final long[] factors;
    private final long constant;

    private Linear(Symbol[] symbols, long[] factors, long constant) {
        this.symbols = symbols;
        this.factors = factors;
        this.constant = constant;
    }

    static Linear of(Symbol symbol) {
        return new Linear(new Symbol[] {symbol}, new long[] {1}, 0);
    }

    static @Nullable Linear constant(long value) {
        return ZERO.plus(value);
    }

    static boolean addFits(long left, long right) {
        return ((left ^ left + right) & (right ^ left + right)) >= 0;
    }

    static boolean multiplyFits(long left, long right) {
        return Math.multiplyHigh(left, right) == left * right >> 63;
    }

    private static boolean small(long value) {
        return value > -LIMIT && value < LIMIT;
    }

    int terms() {
        return symbols.length;
    }

    Symbol symbol(int term) {
        return symbols[term];
    }

    long factor(int term) {
        return factors[term];
    }

    long constant() {
        return constant;
    }

    long factorOf(Symbol symbol) {
        for (int i = 0; i < symbols.length; i++) {
            if (symbols[i].id() == symbol.id()) {
                return factors[i];
            }
        }
        return 0;
    }

    @Nullable Linear plus(long amount) {
        return small(amount) && small(constant + amount) ? new Linear(symbols, factors, constant + amount) : null;
    }

    @Nullable Linear minus(Linear other) {
        return plus(-1, other);
    }

    /** This plus a multiple of the other. */
    @Nullable Linear plus(long times, Linear other) {
        if (!scales(other.constant, times) || !small(constant + times * other.constant)) {
            return null;
        }
        Symbol[] merged = new Symbol[terms() + other.terms()];
        long[] sums = new long[merged.length];
        int count = 0;
        int mine = 0;
        int theirs = 0;
        while (mine < terms() || theirs < other.terms()) {
            int order = mine == terms() ? 1 : theirs == other.terms() ? -1
                : Integer.compare(symbols[mine].id(), other.symbols[theirs].id());
            if (order >= 0 && !scales(other.factors[theirs], times)) {
                return null;
            }
            merged[count] = order <= 0 ? symbols[mine] : other.symbols[theirs];
            sums[count] = (order <= 0 ? factors[mine++] : 0) + (order >= 0 ? times * other.factors[theirs++] : 0);
            if (!small(sums[count])) {
                return null;
            }
            count += sums[count] == 0 ? 0 : 1;
        }
        return count > MAX_TERMS ? null
            : new Linear(Arrays.copyOf(merged, count), Arrays.copyOf(sums, count), constant + times * other.constant);
    }

    /** The quotient by a positive number, rounded down, if the number divides every factor. */
    @Nullable Linear divide(long divisor) {
        long[] divided = new long[terms()];
        for (int i = 0; i < divided.length; i++) {
            if (factors[i] % divisor != 0) {
                return null;
            }
            divided[i] = factors[i] / divisor;
        }
        return new Linear(symbols, divided, Math.floorDiv(constant, divisor));
    }

    /** Whether it uses only symbols with these ids. */
    boolean uses(Set<Integer> ids) {
        for (Symbol symbol : symbols) {
            if (!ids.contains(symbol.id())) {
                return false;
            }
        }
        return true;
    }

    boolean sameTerms(Linear other) {
        if (terms() != other.terms()) {
            return false;
        }
        for (int i = 0; i < symbols.length; i++) {
            if (symbols[i].id() != other.symbols[i].id() || factors[i] != other.factors[i]) {
                return false;
            }
        }
        return true;
    }

    @Override
    public boolean equals(Object object) {
        return object instanceof Linear other && constant == other.constant && sameTerms(other);
    }

    @Override
    public int hashCode() {
        int hash = Long.hashCode(constant);
        for (int i = 0; i < symbols.length; i++) {
            hash = (hash * 31 + symbols[i].id()) * 31 + Long.hashCode(factors[i]);
        }
        return hash;
    }

    private static boolean scales(long value, long times) {
        return multiplyFits(value, times) && small(value * times);
    }
}
