package org.oko.plugin.odl.restconf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.gson.stream.JsonReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.servlet.http.HttpServletResponse;
import javax.xml.stream.XMLStreamException;
import org.opendaylight.yangtools.util.xml.UntrustedXML;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.common.QNameModule;
import org.opendaylight.yangtools.yang.common.XMLNamespace;
import org.opendaylight.yangtools.yang.data.api.codec.YangInvalidValueException;
import org.opendaylight.yangtools.yang.data.api.schema.stream.NormalizedNodeStreamWriter;
import org.opendaylight.yangtools.yang.data.codec.gson.JSONCodecFactorySupplier;
import org.opendaylight.yangtools.yang.data.codec.gson.JsonParserStream;
import org.opendaylight.yangtools.yang.data.codec.xml.XmlParserStream;
import org.opendaylight.yangtools.yang.data.impl.schema.ImmutableNormalizedNodeStreamWriter;
import org.opendaylight.yangtools.yang.data.impl.schema.NormalizationResultHolder;
import org.opendaylight.yangtools.yang.model.api.EffectiveModelContext;
import org.opendaylight.yangtools.yang.model.util.SchemaInferenceStack;

/**
 * Names the value that misses a pattern, length or range. If its type has no {@code error-message}, as none of the
 * IETF's types has, OpenDaylight answers 400 and drops what its parser said. So a refused body is parsed once more.
 */
public final class NamedMismatch extends ReviewedAnswer {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int MAX_MESSAGE = 400;

    private final BufferedRequest request;
    private final Supplier<EffectiveModelContext> models;

    public NamedMismatch(BufferedRequest request, HttpServletResponse response,
            Supplier<EffectiveModelContext> models) {
        super(response);
        this.request = request;
        this.models = models;
    }

    @Override
    Optional<Replacement> review(int status) {
        return status != SC_BAD_REQUEST ? Optional.empty()
            : find(models.get(), request.getMethod(), request.getRequestURI(),
                Objects.requireNonNullElse(request.getContentType(), ""), request.body())
            .map(message -> new Replacement(status, "invalid-value", message));
    }

    /** Empty if something else is wrong with the request, which OpenDaylight's own answer then says. */
    static Optional<String> find(EffectiveModelContext models, String method, String uri, String type, byte[] body) {
        String target = uri.replaceFirst("^/rests/(data|operations)", "");
        boolean rpc = uri.startsWith("/rests/operations/");
        boolean below = method.equals("POST");
        try {
            if (type.contains("yang-patch")) {
                return JSON.readTree(body).findPath("edit").valueStream().flatMap(edit -> inEdit(models, target, edit)
                    .stream()).findFirst();
            }
            if (type.contains("xml")) {
                return inXml(place(models, target, rpc, 0), rpc, below, body);
            }
            return inJson(place(models, target, rpc, below ? 0 : 1), new String(body, StandardCharsets.UTF_8));
        } catch (IOException | RuntimeException somethingElse) {
            return Optional.empty();
        }
    }

    private static Optional<String> inEdit(EffectiveModelContext models, String target, JsonNode edit) {
        return !edit.has("value") ? Optional.empty()
            : inJson(place(models, target + edit.path("target").asText(), false, 1), edit.get("value").toString());
    }

    private static Optional<String> inJson(SchemaInferenceStack parent, String body) {
        JsonReader reader = new JsonReader(new StringReader(body));
        try {
            JsonParserStream.create(nowhere(), JSONCodecFactorySupplier.RFC7951.getShared(parent.modelContext()),
                parent.toInference()).parse(reader);
            return Optional.empty();
        } catch (RuntimeException e) {
            return unsaid(e).map(message -> reader.getPreviousPath().substring("$.".length()) + ": " + message);
        }
    }

    /** XML's parser starts at the body's own element. */
    private static Optional<String> inXml(SchemaInferenceStack target, boolean rpc, boolean below, byte[] body) {
        try {
            var reader = UntrustedXML.createXMLStreamReader(new ByteArrayInputStream(body));
            if (below) {
                var root = UntrustedXML.createXMLStreamReader(new ByteArrayInputStream(body));
                root.nextTag();
                QName child = QName.create(target.modelContext().findModules(XMLNamespace.of(root.getNamespaceURI()))
                    .iterator().next().getQNameModule(), root.getLocalName());
                enter(target, child, rpc);
            }
            XmlParserStream.create(nowhere(), target.toInference()).parse(reader);
            return Optional.empty();
        } catch (IOException | XMLStreamException | RuntimeException e) {
            return unsaid(e);
        }
    }

    private static Optional<String> unsaid(Exception failure) {
        return Throwables.getCausalChain(failure).stream()
            .filter(cause -> cause instanceof YangInvalidValueException invalid
                && invalid.getNetconfErrors().getFirst().message() == null)
            .map(cause -> Ascii.truncate(cause.getMessage(), MAX_MESSAGE, "...")).findFirst();
    }

    /** The node of a RESTCONF path, or an ancestor of it. */
    private static SchemaInferenceStack place(EffectiveModelContext models, String path, boolean rpc, int levelsUp) {
        List<String> steps = Stream.of(path.split("/")).filter(step -> !step.isEmpty())
            .map(step -> URLDecoder.decode(step.replaceFirst("=.*", ""), StandardCharsets.UTF_8)).toList();
        SchemaInferenceStack stack = SchemaInferenceStack.of(models);
        QNameModule module = null;
        for (String step : steps.subList(0, Math.max(0, steps.size() - levelsUp))) {
            int colon = step.indexOf(':');
            if (colon >= 0) {
                module = models.findModules(step.substring(0, colon)).iterator().next().getQNameModule();
            }
            enter(stack, QName.create(Objects.requireNonNull(module), step.substring(colon + 1)), rpc);
        }
        return stack;
    }

    private static void enter(SchemaInferenceStack stack, QName child, boolean rpc) {
        if (rpc) {
            stack.enterSchemaTree(child);
        } else {
            stack.enterDataTree(child);
        }
    }

    private static NormalizedNodeStreamWriter nowhere() {
        return ImmutableNormalizedNodeStreamWriter.from(new NormalizationResultHolder());
    }
}
