package org.oko.vswitch.jvm;

import org.oko.pipeline.Tenancy;
import org.oko.pipeline.classify.FlowKey;
import org.oko.vswitch.jvm.Tenants.Tenant;

/** Takes a packet through its sender's stage, the operator's and its receiver's, as {@code tenants.h} does. */
final class TenantPath {
    private static final long INBOUND = 0;

    private enum Outcome { STOPPED, PASSED, ANSWERED }

    private final Forwarder forwarder;
    private final Editor editor;
    private final long[] key;
    private final Fence fence = new Fence();
    private final Shares shares = new Shares(System::nanoTime);

    /** The editor and the key are those of the forwarder's packet. */
    TenantPath(Forwarder forwarder, Editor editor, long[] key) {
        this.forwarder = forwarder;
        this.editor = editor;
        this.key = key;
    }

    Shares shares() {
        return shares;
    }

    /** Returns whether every stage passed the packet. An answer is sent from here. */
    boolean passes(Tenants tenants, Frame frame) {
        if (tenants.isMetered()) {
            shares.beginPacket();
        }
        Outcome outcome = throughAll(tenants, frame);
        if (outcome == Outcome.ANSWERED) {
            forwarder.sendBack(frame);
        }
        shares.settle(outcome != Outcome.STOPPED);
        return outcome == Outcome.PASSED;
    }

    private Outcome throughAll(Tenants tenants, Frame frame) {
        Tenant sender = tenants.sender(frame.inPort(), key);
        if (sender != null) {
            if (tenants.ofVlan(key) != null && tenants.ofVlan(key) != sender) {
                sender.account().outOfBounds++;
                return Outcome.STOPPED;
            }
            Outcome outcome = visit(tenants, sender, Tenancy.OUTBOUND, frame);
            if (outcome != Outcome.PASSED) {
                return outcome;
            }
        }
        if (!forwarder.passesInOrder(frame)) {
            return Outcome.STOPPED;
        }
        Tenant receiver = tenants.receiver(key, sender);
        if (receiver == null) {
            return Outcome.PASSED;
        }
        Outcome outcome = visit(tenants, receiver, INBOUND, frame);
        return outcome != Outcome.ANSWERED || mayLeave(tenants, receiver, frame) ? outcome : Outcome.STOPPED;
    }

    /** An answer meets the operator's stages as if the tenant had sent it. */
    private boolean mayLeave(Tenants tenants, Tenant sender, Frame answer) {
        int inPort = answer.inPort();
        answer.cameFrom(tenants.homePort(sender));
        FlowKey.extract(key, answer.inPort(), answer.data(), answer.offset(), answer.length());
        boolean passed = forwarder.passesInOrder(answer);
        Tenant receiver = passed ? tenants.receiver(key, sender) : null;
        passed &= receiver == null || visit(tenants, receiver, INBOUND, answer) == Outcome.PASSED;
        answer.cameFrom(inPort);
        editor.dropAnswer();
        return passed;
    }

    private Outcome visit(Tenants tenants, Tenant tenant, long direction, Frame frame) {
        Tables.Stage stage = tenant.stage();
        if (!shares.admit(tenant.account(), tenant.terms())) {
            return Outcome.STOPPED;
        } else if (stage == null) {
            return Outcome.PASSED;
        }
        fence.enter(key, frame);
        long edits = editor.edits();
        long answers = editor.answers();
        FlowKey.writeMetadata(key, direction, -1);
        boolean passed = forwarder.passes(stage, frame);
        FlowKey.writeMetadata(key, fence.metadata(), -1);
        if (editor.answers() != answers) {
            editor.replaceByAnswer(frame);
            FlowKey.extractAgain(key, frame.inPort(), frame.data(), frame.offset(), frame.length());
            return allows(tenant, fence.isReply(key, frame) && tenants.ofSource(key) == tenant, frame.length())
                ? Outcome.ANSWERED : Outcome.STOPPED;
        }
        return (editor.edits() == edits || allows(tenant, fence.isSameFlow(key, frame), fence.growth(frame))) && passed
            ? Outcome.PASSED : Outcome.STOPPED;
    }

    private static boolean allows(Tenant tenant, boolean inBounds, int addedBytes) {
        if (!inBounds) {
            tenant.account().outOfBounds++;
            return false;
        }
        return addedBytes <= 0
            || tenant.account().maySend(addedBytes, tenant.terms().bytesPerSecond(), System.nanoTime());
    }
}
