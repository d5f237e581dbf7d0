package org.oko.plugin.host;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Consumer;

/**
 * For a container that is stored otherwise than a user writes it, such as programs with their compiled objects. Both
 * methods change their argument, may block, and keep the order of lists. Binary leaves and files are binary nodes.
 */
public interface FolderForm {
    /** Makes the stored container into what {@code oko export} writes. */
    default void toFolder(ObjectNode container) {
    }

    /**
     * Makes what {@code oko apply} has read into what is stored. It is called for a dry run too.
     *
     * @param stored the container as it is stored now, or a missing node
     * @param warn takes what the user should hear of, though it is accepted
     * @throws ConfigMistake for what the user must correct
     */
    void fromFolder(ObjectNode container, JsonNode stored, Consumer<String> warn);
}
