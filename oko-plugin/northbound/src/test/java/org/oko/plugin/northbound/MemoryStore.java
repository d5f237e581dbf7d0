package org.oko.plugin.northbound;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.oko.plugin.northbound.model.Config;
import org.oko.plugin.northbound.model.DeploymentState;
import org.oko.plugin.northbound.model.Json;
import org.oko.plugin.northbound.model.Store;
import org.oko.plugin.northbound.model.SwitchState;

/** Both datastores in memory. As in MD-SAL, a commit is checked first and listeners hear of it afterwards. */
final class MemoryStore implements Store {
    private final Map<String, Map<Map<String, Object>, JsonNode>> lists = new HashMap<>();
    private Config config = Config.EMPTY;
    private Northbound listener;

    synchronized void connect(Northbound northbound) {
        listener = northbound;
        northbound.configChanged(config);
    }

    @Override
    public synchronized Config config() {
        return config;
    }

    @Override
    public synchronized void editConfig(Function<Config, List<Edit>> edits) {
        Map<String, Map<Map<String, Object>, JsonNode>> next = new HashMap<>();
        lists.forEach((name, entries) -> next.put(name, new HashMap<>(entries)));
        for (Edit edit : edits.apply(config)) {
            next.computeIfAbsent(edit.list(), name -> new HashMap<>())
                .compute(edit.key(), (key, old) -> edit.value() == null ? null : Json.tree(edit.value()));
        }
        ObjectNode tree = Json.object();
        next.forEach((name, entries) -> tree.putArray(name).addAll(entries.values()));
        Config after = Json.read(tree, Config.class);
        listener.check(config, after);
        lists.putAll(next);
        config = after;
        listener.configChanged(after);
    }

    @Override
    public void editState(List<Edit> edits) {
        for (Edit edit : edits) {
            String key = (String) edit.key().values().iterator().next();
            if (edit.list().equals("switch")) {
                listener.switchStateChanged(key, stored(edit.value(), SwitchState.class));
            } else {
                listener.deploymentStateChanged(key, stored(edit.value(), DeploymentState.class));
            }
        }
    }

    /** What comes back from a datastore, which keeps no order in lists. */
    static <T> T stored(Object value, Class<T> type) {
        if (value == null) {
            return null;
        }
        ObjectNode tree = Json.tree(value);
        tree.valueStream().filter(JsonNode::isArray).map(ArrayNode.class::cast).forEach(list -> {
            List<JsonNode> items = list.valueStream().toList();
            list.removeAll().addAll(items.reversed());
        });
        return Json.read(tree, type);
    }
}
