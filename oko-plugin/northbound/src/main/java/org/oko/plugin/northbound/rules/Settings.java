package org.oko.plugin.northbound.rules;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.oko.packet.IpPrefix;
import org.oko.pipeline.Stage;
import org.oko.plugin.api.PipelineSettings;
import org.oko.plugin.api.SwitchId;
import org.oko.plugin.northbound.model.Config;
import org.oko.plugin.northbound.model.Names;

/** Works out the pipeline settings of each switch from the config. */
public final class Settings {
    private static final int MAX_EXEMPTIONS = 1000;

    private Settings() {
    }

    /** Refuses settings that no switch can have at once, not when a switch asks. */
    public static Function<SwitchId, PipelineSettings> of(Config config) {
        Config.Pipeline pipeline = Objects.requireNonNullElse(config.pipeline(), new Config.Pipeline(null, null));
        int firstTable = Objects.requireNonNullElse(pipeline.firstTable(), 0);
        Integer forward = pipeline.forwardToTable();
        OptionalInt forwarding = forward == null ? OptionalInt.empty() : OptionalInt.of(forward);
        if (config.exemptions().size() > MAX_EXEMPTIONS) {
            throw new IllegalArgumentException("there may be at most " + MAX_EXEMPTIONS + " exemptions");
        }
        config.bypasses().forEach(bypass -> bypass.switches().forEach(SwitchId::parse));
        PipelineSettings widest = new PipelineSettings(firstTable, forwarding, bypassed(config, bypass -> true),
            config.exemptions().stream().flatMap(Settings::exemptions).collect(Collectors.toSet()));
        return id -> new PipelineSettings(firstTable, forwarding,
            bypassed(config, bypass -> bypass.switches().isEmpty() || bypass.switches().contains(id.toString())),
            widest.exemptions());
    }

    private static Set<Stage> bypassed(Config config, Predicate<Config.Bypass> applies) {
        return config.bypasses().stream().filter(applies).map(bypass -> Names.stage(bypass.stage()))
            .collect(Collectors.toSet());
    }

    private static Stream<PipelineSettings.Exemption> exemptions(Config.Exemption exemption) {
        IpPrefix prefix = IpPrefix.parse(exemption.prefix());
        Stream<Stage> stages = exemption.stages().isEmpty()
            ? Stream.of(Stage.values()).filter(stage -> stage != Stage.FORWARDING)
            : exemption.stages().stream().map(Names::stage);
        try {
            InetAddress address = InetAddress.getByAddress(prefix.address().bytes());
            return stages.map(stage -> new PipelineSettings.Exemption(stage, address, prefix.length()));
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException("'" + exemption.prefix() + "' is not an address", e);
        }
    }
}
