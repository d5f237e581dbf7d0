package org.oko.plugin.northbound.odl;

import com.google.common.util.concurrent.FluentFuture;
import com.google.common.util.concurrent.MoreExecutors;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import org.oko.plugin.api.Rpcs;
import org.oko.plugin.northbound.model.Json;
import org.opendaylight.mdsal.dom.api.DOMNotification;
import org.opendaylight.mdsal.dom.api.DOMNotificationPublishService;
import org.opendaylight.mdsal.dom.api.DOMRpcIdentifier;
import org.opendaylight.mdsal.dom.api.DOMRpcProviderService;
import org.opendaylight.mdsal.dom.api.DOMSchemaService;
import org.opendaylight.mdsal.dom.spi.DefaultDOMRpcResult;
import org.opendaylight.yangtools.concepts.Registration;
import org.opendaylight.yangtools.yang.common.QName;
import org.opendaylight.yangtools.yang.data.api.schema.ContainerNode;
import org.opendaylight.yangtools.yang.model.api.Module;
import org.opendaylight.yangtools.yang.model.api.stmt.SchemaNodeIdentifier.Absolute;

/** The {@code oko} module's RPCs and notifications. */
final class OdlOperations {
    private record Notification(Absolute getType, ContainerNode getBody) implements DOMNotification {
    }

    private final DOMRpcProviderService rpcs;
    private final DOMNotificationPublishService notifications;
    private final DOMSchemaService schemas;
    private final Executor executor;

    OdlOperations(DOMRpcProviderService rpcs, DOMNotificationPublishService notifications, DOMSchemaService schemas,
            Executor executor) {
        this.rpcs = rpcs;
        this.notifications = notifications;
        this.schemas = schemas;
        this.executor = executor;
    }

    /** Answers an RPC with what the function returns. The function may block. */
    <I> Registration answer(String rpc, Class<I> inputType, Function<I, Object> function) {
        QName name = OdlStore.name(rpc);
        return rpcs.registerRpcImplementation((id, input) -> FluentFuture.from(Rpcs.answer(() ->
                CompletableFuture.supplyAsync(() -> output(name, function.apply(YangJson.read(input, inputType))),
                    executor)))
            .transform(result -> new DefaultDOMRpcResult(result.getResult(), result.getErrors()),
                MoreExecutors.directExecutor()), DOMRpcIdentifier.create(name));
    }

    /** Answers an RPC that has no output. */
    <I> Registration accept(String rpc, Class<I> inputType, Consumer<I> action) {
        return answer(rpc, inputType, input -> {
            action.accept(input);
            return Map.of();
        });
    }

    /** Returns false if MD-SAL's queue is full. */
    boolean publish(String notification, Object body) {
        QName name = OdlStore.name(notification);
        var schema = module(name).findNotification(name).orElseThrow();
        return notifications.offerNotification(new Notification(Absolute.of(name),
            YangJson.container(name, schema, Json.tree(body)))) != DOMNotificationPublishService.REJECTED;
    }

    private ContainerNode output(QName rpc, Object value) {
        var schema = module(rpc).getRpcs().stream().filter(known -> known.getQName().equals(rpc)).findFirst()
            .orElseThrow().getOutput();
        return YangJson.container(schema.getQName(), schema, Json.tree(value));
    }

    private Module module(QName name) {
        return schemas.getGlobalContext().findModule(name.getModule())
            .orElseThrow(() -> new IllegalStateException("the oko YANG module is not loaded yet"));
    }
}
