package org.oko.plugin.host;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.app.Leaves;
import org.oko.app.Page;
import org.oko.app.Paging;

/** A {@link ClusterQuery} for rows: each node gives its first ones, and the asker puts them in order and cuts. */
public record PagedQuery<Q, R>(ClusterQuery<Q, Page<R>> parts, Comparator<? super R> order) {
    /** The wanted rows, how many match on all pages, and the nodes whose part is missing. */
    public record Gathered<R>(long total, List<R> rows, List<String> silent) {
        /** As an RPC's output, with the silent nodes in {@code silent-node}. A null name leaves that part out. */
        public Leaves output(@Nullable String totalLeaf, @Nullable String list) {
            Leaves output = Leaves.of("silent-node", silent);
            Optional.ofNullable(totalLeaf).ifPresent(leaf -> output.with(leaf, total));
            return list == null ? output : output.with(list, rows);
        }
    }

    /** Asks the owner of the switch, or every node if no switch is named. */
    public Gathered<R> ask(@Nullable String switchId, Q question, Paging paging) {
        ClusterQuery.Answers<Page<R>> answers = parts.ask(switchId, question);
        Page<R> page = Page.merge(answers.all(), order, paging);
        return new Gathered<>(page.total(), page.rows(), answers.silent());
    }
}
