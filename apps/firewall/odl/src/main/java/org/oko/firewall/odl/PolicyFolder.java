package org.oko.firewall.odl;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Consumer;
import org.oko.plugin.host.FolderForm;

/** An apply does not end the trial of a {@code commit-policy}, so it says that the rollback will overwrite it. */
record PolicyFolder(RevisionStore history) implements FolderForm {
    @Override
    public void fromFolder(ObjectNode firewall, JsonNode stored, Consumer<String> warn) {
        history.onTrial().forEach(policy -> warn.accept("policy '" + policy.name() + "' is on trial: at "
            + policy.confirmBy() + " it rolls back whatever is applied, unless confirm-policy comes first"));
    }
}
