package org.oko.tenants;

import java.time.Duration;
import java.time.Instant;
import org.oko.compiler.client.CompilerClient;
import org.oko.plugin.admin.Administration;
import org.oko.plugin.host.App;
import org.oko.plugin.host.AppHost;
import org.oko.plugin.host.AppThread;
import org.oko.plugin.host.ConfigTree;
import org.oko.plugin.host.HostedApp;
import org.oko.tenants.api.Holdings;
import org.oko.tenants.api.TenantApi;
import org.oko.tenants.model.Tenants;
import org.oko.tenants.model.TenantsCheck;
import org.oko.tenants.stage.Standings;
import org.oko.tenants.stage.TenantFleet;
import org.opendaylight.yang.gen.v1.urn.oko.tenant.rev261231.GetUsageInput;
import org.opendaylight.yang.svc.v1.urn.oko.tenants.rev261231.YangModuleInfoImpl;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Runs tenants on the host. Without access control every user would be an administrator, so there it does not. */
@Component(service = {})
public final class TenantsApp extends HostedApp {
    private static final Duration UPKEEP = Duration.ofSeconds(5);

    private volatile Tenants followed = Tenants.NONE;

    @Activate
    public TenantsApp(@Reference AppHost host, @Reference Administration admin, @Reference CompilerClient compiler) {
        super(host.open("tenants", YangModuleInfoImpl.qnameOf("tenants")));
        App api = host.open("tenant", GetUsageInput.QNAME);
        app.onClose(api::close);
        ConfigTree<Tenants> config = app.config("tenants", Tenants.class);
        Holdings holdings = new Holdings(app, config);
        TenantFleet fleet = new TenantFleet(app, holdings::content);
        Standings standings = new Standings(app, fleet);
        AppThread writer = app.newThread("upkeep");
        Runnable tidy = () -> {
            if (app.members().isLeader() && !Holdings.repairs(followed, Instant.now()).isEmpty()) {
                holdings.tidy(Instant.now());
            }
        };
        config.follow((before, after) -> {
            if (!after.tenants().isEmpty() && !host.accessControl().enforced()) {
                throw new IllegalArgumentException("tenants need Oko's access control, which is off here: set "
                    + "'secrets' in etc/org.oko.security.cfg");
            }
            TenantsCheck.check(after);
        }, stored -> {
            followed = stored.orElse(Tenants.NONE);
            fleet.configure(followed);
            writer.execute(tidy);
        });
        writer.every(UPKEEP, tidy);
        fleet.start();
        new TenantApi(api, host::accessControl).serve(holdings, standings, compiler, admin.maps());
        new OperatorView(app, holdings, standings).serve(fleet);
    }
}
