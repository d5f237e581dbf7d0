package org.oko.app;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.eclipse.jdt.annotation.Nullable;

/** The members of one YANG node by name, for what is only shown and so needs no record of its own. */
public final class Leaves {
    private final ObjectNode members;

    public Leaves() {
        this(JsonNodeFactory.instance.objectNode());
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    private Leaves(ObjectNode members) {
        this.members = members;
    }

    /** The members of a record or a map. */
    public static Leaves of(Object value) {
        return new Leaves((ObjectNode) Json.YANG.tree(value));
    }

    public static Leaves of(String name, @Nullable Object value) {
        return new Leaves().with(name, value);
    }

    /** Adds a member, unless it is null or an empty text. */
    public Leaves with(String name, @Nullable Object value) {
        if (value != null && !"".equals(value)) {
            members.set(name, switch (value) {
                case String text -> members.textNode(text);
                case Instant time -> members.textNode(time.truncatedTo(ChronoUnit.MILLIS).toString());
                case Long number -> members.numberNode(number);
                case Integer number -> members.numberNode(number);
                default -> Json.YANG.tree(value);
            });
        }
        return this;
    }

    /** Adds a figure that is 0 while it is unknown. */
    public Leaves withKnown(String name, long figure) {
        return with(name, figure == 0 ? null : figure);
    }

    /** Adds a time in milliseconds since the epoch, which is 0 while it has not come. */
    public Leaves withTime(String name, long millis) {
        return with(name, millis == 0 ? null : Instant.ofEpochMilli(millis));
    }

    /** A member as text, which is empty if there is none. */
    public String text(String name) {
        return members.path(name).asText();
    }

    /** A member as a number, which is 0 if there is none. */
    public long number(String name) {
        return members.path(name).asLong();
    }

    /** Adds the members of another. */
    public Leaves and(Leaves more) {
        members.setAll(more.members);
        return this;
    }

    public boolean has(String name) {
        return members.has(name);
    }

    /** The values of a leaf-list. */
    public List<String> texts(String name) {
        return members.path(name).valueStream().map(JsonNode::asText).toList();
    }

    /** The entries of a list. */
    public List<Leaves> rows(String name) {
        return members.path(name).valueStream().map(row -> new Leaves((ObjectNode) row)).toList();
    }

    @JsonValue
    private ObjectNode json() {
        return members;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Leaves that && members.equals(that.members);
    }

    @Override
    public int hashCode() {
        return members.hashCode();
    }

    @Override
    public String toString() {
        return json().toString();
    }
}
