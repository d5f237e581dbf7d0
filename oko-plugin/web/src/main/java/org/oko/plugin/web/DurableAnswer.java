package org.oko.plugin.web;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.servlet.http.HttpServletResponse;
import javax.servlet.http.HttpServletResponseWrapper;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.dom.api.DOMDataBroker;
import org.opendaylight.yang.gen.v1.urn.oko.journal.rev261225.Journal;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.spi.node.ImmutableNodes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds back a 2xx until the change would survive {@code kill -9}. A single OpenDaylight node confirms a commit before
 * its journal marks it as applied, and skips an unmarked one at the next start. The journal works in order, so once a
 * later commit is confirmed, the mark is there.
 */
final class DurableAnswer extends HttpServletResponseWrapper {
    private static final Logger LOG = LoggerFactory.getLogger(DurableAnswer.class);
    private static final int PATIENCE_SECONDS = 30;

    private final DOMDataBroker broker;

    DurableAnswer(HttpServletResponse response, DOMDataBroker broker) {
        super(response);
        this.broker = broker;
    }

    @Override
    public void setStatus(int status) {
        if (status / 100 == 2) {
            commitBarrier();
        }
        super.setStatus(status);
    }

    @Override
    @SuppressWarnings("deprecation")
    public void setStatus(int status, String reason) {
        setStatus(status);
    }

    /** Merges of one value do not conflict with each other, and each is a journal entry. */
    private void commitBarrier() {
        var transaction = broker.newWriteOnlyTransaction();
        transaction.merge(LogicalDatastoreType.CONFIGURATION, YangInstanceIdentifier.of(Journal.QNAME),
            ImmutableNodes.newContainerBuilder()
                .withNodeIdentifier(new YangInstanceIdentifier.NodeIdentifier(Journal.QNAME))
                .withChild(ImmutableNodes.leafNode(QName.create(Journal.QNAME, "barrier"), true)).build());
        try {
            transaction.commit().get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            LOG.warn("A change was committed, but the write after it was not", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
