package org.oko.plugin.web.access;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Optional;

/**
 * Writes the input of a tenant's RPC anew, with the caller's own tenant in it. RESTCONF parses only what is written
 * here, so no difference between two parsers can let another name through. It builds no tree, which could be many
 * times the size of the body.
 */
final class TenantInput {
    private static final JsonFactory JSON = new JsonFactory();
    private static final String LEAF = "tenant";
    private static final String FORM = "The body must be one JSON object, as in {\"input\": {...}}";

    private final String tenant;
    private final JsonParser in;
    private final JsonGenerator out;
    private boolean foreign;
    private boolean misshapen;

    private TenantInput(String tenant, JsonParser in, JsonGenerator out) {
        this.tenant = tenant;
        this.in = in;
        this.out = out;
    }

    /**
     * Empty if the body names another tenant.
     *
     * @throws IllegalArgumentException if it is no RPC input in JSON
     */
    static Optional<byte[]> of(String tenant, byte[] body) {
        ByteArrayOutputStream written = new ByteArrayOutputStream(body.length + 128);
        try (JsonParser in = JSON.createParser(body); JsonGenerator out = JSON.createGenerator(written)) {
            TenantInput input = new TenantInput(tenant, in, out);
            input.rewrite();
            if (input.foreign) {
                return Optional.empty();
            }
            if (input.misshapen) {
                throw new IllegalArgumentException(FORM);
            }
        } catch (IOException e) {
            throw new IllegalArgumentException("The body is not JSON: "
                + (e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage()), e);
        }
        return Optional.of(written.toByteArray());
    }

    private void rewrite() throws IOException {
        out.writeStartObject();
        out.writeObjectFieldStart("input");
        out.writeStringField(LEAF, tenant);
        JsonToken first = in.nextToken();
        if (first == JsonToken.START_OBJECT) {
            members(this::topMember);
        }
        misshapen |= first != null && (first != JsonToken.START_OBJECT || in.nextToken() != null);
        out.writeEndObject();
        out.writeEndObject();
    }

    private interface Member {
        void read(String name) throws IOException;
    }

    /** Keeps the tenant's leaf, with any module before it, from the reader, and checks each one that there is. */
    private void members(Member reader) throws IOException {
        while (in.nextToken() == JsonToken.FIELD_NAME) {
            String name = in.currentName();
            JsonToken value = in.nextToken();
            if (name.equals(LEAF) || name.endsWith(":" + LEAF)) {
                foreign |= value != JsonToken.VALUE_STRING || !in.getText().equals(tenant);
                in.skipChildren();
            } else {
                reader.read(name);
            }
        }
    }

    private void topMember(String name) throws IOException {
        if ((name.equals("input") || name.equals("oko-tenant:input")) && in.isExpectedStartObjectToken()) {
            members(this::copy);
        } else {
            misshapen = true;
            in.skipChildren();
        }
    }

    private void copy(String name) throws IOException {
        out.writeFieldName(name);
        int depth = 0;
        do {
            JsonToken token = in.currentToken();
            if (token.isNumeric()) {
                // As it was written: a double would round it.
                out.writeNumber(in.getText());
            } else {
                out.copyCurrentEvent(in);
            }
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
        } while (depth > 0 && in.nextToken() != null);
    }
}
