package org.oko.plugin.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.base.Throwables;
import com.google.common.collect.Iterators;
import com.google.gson.stream.JsonReader;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.oko.app.Futures;
import org.oko.app.Json;
import org.oko.plugin.odl.mdsal.JournalLimit;
import org.oko.plugin.odl.mdsal.RepeatingBroker;
import org.opendaylight.mdsal.common.api.LogicalDatastoreType;
import org.opendaylight.mdsal.dom.api.DOMDataTreeReadWriteTransaction;
import org.opendaylight.yangtools.binding.meta.YangModelBindingProvider;
import org.opendaylight.yangtools.binding.meta.YangModuleInfo;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.YangInstanceIdentifier;
import org.opendaylight.yangtools.yang.data.api.schema.NormalizedNode;
import org.opendaylight.yangtools.yang.data.api.schema.stream.NormalizedNodeWriter;
import org.opendaylight.yangtools.yang.data.codec.gson.JSONCodecFactorySupplier;
import org.opendaylight.yangtools.yang.data.codec.gson.JSONNormalizedNodeStreamWriter;
import org.opendaylight.yangtools.yang.data.codec.gson.JsonParserStream;
import org.opendaylight.yangtools.yang.data.codec.gson.JsonWriterFactory;
import org.opendaylight.yangtools.yang.data.impl.schema.ImmutableNormalizedNodeStreamWriter;
import org.opendaylight.yangtools.yang.data.impl.schema.NormalizationResultHolder;
import org.opendaylight.yangtools.yang.model.api.EffectiveModelContext;
import org.opendaylight.yangtools.yang.model.api.source.SourceIdentifier;
import org.opendaylight.yangtools.yang.model.spi.source.DelegatedYangTextSource;
import org.opendaylight.yangtools.yang.model.util.SchemaInferenceStack;
import org.opendaylight.yangtools.yang.parser.api.YangParser;
import org.opendaylight.yangtools.yang.parser.api.YangParserException;
import org.opendaylight.yangtools.yang.parser.impl.DefaultYangParserFactory;

/** Nodes that share a datastore, with the YANG modules of the class path. JSON may be written with single quotes. */
public final class TestCluster implements AutoCloseable {
    static final EffectiveModelContext MODELS = parseModels();

    final MemoryBroker broker = new MemoryBroker();
    final Map<String, TestNode> nodes = new ConcurrentSkipListMap<>();
    final JournalLimit journal;
    private final List<TestNode> started = new ArrayList<>();
    private final AtomicReference<Duration> skipped = new AtomicReference<>(Duration.ZERO);

    /** With a compressed journal, as Oko's distribution has it. */
    public TestCluster() {
        this(new JournalLimit(true));
    }

    /** A commit that is too large for this journal is refused, as by a real controller. */
    public TestCluster(JournalLimit journal) {
        this.journal = journal;
        journal.enforce(broker.new Access());
    }

    /** The node with the first name leads. */
    public TestNode node(String name, Path dataFolder) {
        TestNode node = new TestNode(this, name, dataFolder);
        nodes.put(name, node);
        started.add(node);
        return node;
    }

    /** Replaces a top-level container of the config, such as {@code oko-dapper:dapper}, as RESTCONF would. */
    public void put(String container, String json) {
        NormalizedNode node = parse(SchemaInferenceStack.of(MODELS), container, json);
        commit(transaction -> transaction.put(LogicalDatastoreType.CONFIGURATION, path(container), node));
    }

    /** Merges into a top-level container of the config, as RESTCONF's plain PATCH would. */
    public void patch(String container, String json) {
        NormalizedNode node = parse(SchemaInferenceStack.of(MODELS), container, json);
        commit(transaction -> transaction.merge(LogicalDatastoreType.CONFIGURATION, path(container), node));
    }

    public void delete(LogicalDatastoreType store, String container) {
        commit(transaction -> transaction.delete(store, path(container)));
    }

    public JsonNode config(String container) {
        return read(LogicalDatastoreType.CONFIGURATION, container);
    }

    public JsonNode state(String container) {
        return read(LogicalDatastoreType.OPERATIONAL, container);
    }

    /** Holds back each commit of the state until the result is closed, as a slow node or network would. */
    public Registration stallState() {
        return broker.stall();
    }

    /** Moves on the clock by which bulk content ages. */
    public void skip(Duration time) {
        skipped.accumulateAndGet(time, Duration::plus);
    }

    Instant now() {
        return Instant.now().plus(skipped.get());
    }

    private void commit(Consumer<DOMDataTreeReadWriteTransaction> change) {
        var transaction = new RepeatingBroker(broker.new Access()).newReadWriteTransaction();
        change.accept(transaction);
        try {
            Futures.await(transaction.commit());
        } catch (IllegalStateException e) {
            throw new IllegalArgumentException(Throwables.getRootCause(e).getMessage(), e);
        }
    }

    private JsonNode read(LogicalDatastoreType store, String container) {
        return Futures.await(broker.new Transaction().read(store, path(container)))
            .map(node -> json(SchemaInferenceStack.of(MODELS), node)).orElse(MissingNode.getInstance());
    }

    private static YangInstanceIdentifier path(String container) {
        return YangInstanceIdentifier.of(name(container));
    }

    static QName name(String qualified) {
        String[] parts = qualified.split(":", 2);
        return QName.create(MODELS.findModules(parts[0]).iterator().next().getQNameModule(), parts[1]);
    }

    /** With OpenDaylight's own codec, which is the one that RESTCONF uses. */
    static NormalizedNode parse(SchemaInferenceStack parent, String name, String json) {
        NormalizationResultHolder result = new NormalizationResultHolder();
        JsonParserStream.create(ImmutableNormalizedNodeStreamWriter.from(result),
                JSONCodecFactorySupplier.RFC7951.getShared(MODELS), parent.toInference())
            .parse(new JsonReader(new StringReader("{\"" + name + "\":" + json.replace('\'', '"') + "}")));
        return result.getResult().data();
    }

    static JsonNode json(SchemaInferenceStack parent, NormalizedNode node) {
        StringWriter text = new StringWriter();
        try (var writer = NormalizedNodeWriter.forStreamWriter(JSONNormalizedNodeStreamWriter.createExclusiveWriter(
                JSONCodecFactorySupplier.RFC7951.getShared(MODELS), parent.toInference(), null,
                JsonWriterFactory.createJsonWriter(text)))) {
            writer.write(node);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Iterators.getNext(Json.YANG.read(text.toString(), JsonNode.class).elements(), MissingNode.getInstance());
    }

    private static EffectiveModelContext parseModels() {
        Map<QName, YangModuleInfo> modules = new HashMap<>();
        ServiceLoader.load(YangModelBindingProvider.class).forEach(provider -> add(provider.getModuleInfo(), modules));
        YangParser parser = new DefaultYangParserFactory().createParser();
        try {
            for (YangModuleInfo module : modules.values()) {
                var source = new DelegatedYangTextSource(new SourceIdentifier(module.getName().getLocalName()),
                    module.getYangTextCharSource());
                if (module.getName().getNamespace().toString().startsWith("urn:oko")) {
                    parser.addSource(source);
                } else {
                    parser.addLibSource(source);
                }
            }
            return parser.buildEffectiveModel();
        } catch (IOException | YangParserException e) {
            throw new IllegalStateException("the YANG modules of the class path cannot be read", e);
        }
    }

    private static void add(YangModuleInfo module, Map<QName, YangModuleInfo> modules) {
        if (modules.put(module.getName(), module) == null) {
            module.getImportedModules().forEach(imported -> add(imported, modules));
        }
    }

    @Override
    public void close() {
        started.forEach(TestNode::close);
    }
}
