package org.oko.tenants.api;

import java.time.Duration;
import java.util.NoSuchElementException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.oko.app.Leaves;
import org.oko.compiler.client.CompilerClient;
import org.oko.plugin.admin.maps.Maps;
import org.oko.plugin.api.AccessControlState;
import org.oko.plugin.api.SwitchException;
import org.oko.plugin.host.App;
import org.oko.tenants.model.Holding;
import org.oko.tenants.model.Tenants;
import org.oko.tenants.stage.Standings;
import org.oko.tenants.views.Search;
import org.oko.tenants.views.Views;

/** Serves the module {@code oko-tenant}. */
public final class TenantApi {
    private static final int SEARCHES_A_MINUTE = 120;

    private final App app;
    private final Allowance searches = new Allowance(Duration.ofMinutes(1), System::nanoTime);
    private final Supplier<AccessControlState> accessControl;

    /** The app is that of the module. */
    public TenantApi(App app, Supplier<AccessControlState> accessControl) {
        this.app = app;
        this.accessControl = accessControl;
    }

    public void serve(Holdings holdings, Standings standings, CompilerClient compiler, Maps allMaps) {
        rpc("get-usage", Caller.class, caller -> {
            Tenants config = holdings.config();
            return Account.of(config.tenant(caller.tenant()), config.holding(caller.tenant()),
                standings.of(caller.tenant()).forTenant());
        });

        Function<Holding, Leaves> inForce = holding -> standings.await(holding).forTenant().leaves();
        ProgramApi programs = new ProgramApi(holdings, standings, new Admission(compiler));
        rpc("load-program", ProgramApi.Load.class, request -> inForce.apply(programs.load(request)));
        rpc("attach-program", ProgramApi.Load.class, request -> inForce.apply(programs.attach(request)));
        rpc("unload-program", ProgramApi.Load.class, request -> inForce.apply(programs.unload(request)));
        rpc("list-programs", Caller.class, programs::list);

        RuleApi rules = new RuleApi(holdings, standings);
        rpc("set-rules", RuleApi.Replacement.class, request -> inForce.apply(rules.set(request)));
        rpc("list-rules", Caller.class, rules::list);

        MapApi maps = new MapApi(app, holdings, standings, allMaps);
        rpc("list-map-entries", MapApi.Request.class, maps::list);
        rpc("get-map-entries", MapApi.Request.class, maps::get);
        rpc("take-events", MapApi.Request.class, maps::take);
        rpc("update-map-entries", MapApi.Request.class, maps::update);
        rpc("delete-map-entries", MapApi.Request.class, maps::delete);

        Views views = Views.of(app, holdings::config, tenant -> standings.of(tenant).incomplete());
        search("list-attacks", views::attacks);
        search("list-denials", views::denials);
        search("list-slow-connections", views::slowConnections);
    }

    /** A search reads a history that the operator's apps are writing, so a tenant gets few. */
    private void search(String name, Function<Search, Leaves> view) {
        rpc(name, Search.class, search -> {
            if (searches.take(search.tenant(), 1, SEARCHES_A_MINUTE / 60.0, true) == 0) {
                throw new IllegalArgumentException("a tenant may make " + SEARCHES_A_MINUTE + " searches a minute");
            }
            return view.apply(search);
        });
    }

    /** A failure that is not the caller's doing may name nodes, files or other tenants, so only the log gets it. */
    private <I> void rpc(String name, Class<I> input, Function<I, ?> answer) {
        app.rpc(name, input, given -> {
            if (!accessControl.get().enforced()) {
                throw new IllegalArgumentException("the tenants' API is closed while Oko's access control is off");
            }
            try {
                return answer.apply(given);
            } catch (IllegalArgumentException | NoSuchElementException | SwitchException | UnavailableException e) {
                throw e;
            } catch (RuntimeException e) {
                throw new UnavailableException("the controller could not do this; the operator's log says why", e);
            }
        });
    }
}
