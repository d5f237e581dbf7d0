package org.oko.plugin.web.access;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.shiro.mgt.RealmSecurityManager;
import org.apache.shiro.realm.Realm;
import org.apache.shiro.web.filter.mgt.DefaultFilterChainManager;
import org.apache.shiro.web.filter.mgt.NamedFilterList;
import org.apache.shiro.web.filter.mgt.PathMatchingFilterChainResolver;
import org.apache.shiro.web.filter.mgt.SimpleNamedFilterList;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.plugin.api.AccessControlState;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.Datastore;
import org.oko.plugin.api.Logins;
import org.oko.plugin.api.User;
import org.opendaylight.aaa.shiro.web.env.AAAShiroWebEnvironment;
import org.opendaylight.mdsal.dom.api.DOMSchemaService;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.ConfigurationPolicy;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/**
 * Puts our users and our {@link RequestGuard} into AAA's Shiro, through which every secured route passes. It runs only
 * where {@code org.oko.security} is configured, so an existing OpenDaylight keeps its own access control.
 */
@Component(service = AccessControl.class, immediate = true, configurationPid = "org.oko.security",
    configurationPolicy = ConfigurationPolicy.REQUIRE)
public final class AccessControl {
    private final RealmSecurityManager security;
    private final DefaultFilterChainManager chains;
    private final Collection<Realm> formerRealms;
    private final Map<String, NamedFilterList> formerChains;
    private final ServiceRegistration<AccessControlState> announced;
    /** Optional, so that the password files work without it. */
    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    private volatile @Nullable Logins logins;

    private record Enforced(PasswordFiles files) implements AccessControlState {
        @Override
        public boolean enforced() {
            return true;
        }

        @Override
        public List<User> fileUsers() {
            return files.users();
        }
    }

    @Activate
    public AccessControl(@Reference AAAShiroWebEnvironment shiro, @Reference Audit audit,
            @Reference Datastore datastore, @Reference DOMSchemaService models, BundleContext context,
            Map<String, Object> config) {
        if (!(config.get("secrets") instanceof String secrets)) {
            throw new IllegalArgumentException("org.oko.security needs 'secrets', the folder of password files");
        }
        if (!(shiro.getSecurityManager() instanceof RealmSecurityManager manager)
                || !(shiro.getFilterChainResolver() instanceof PathMatchingFilterChainResolver resolver)
                || !(resolver.getFilterChainManager() instanceof DefaultFilterChainManager chainManager)) {
            throw new IllegalStateException("AAA is configured with a security manager that Oko cannot extend");
        }
        security = manager;
        chains = chainManager;
        formerRealms = List.copyOf(security.getRealms());
        formerChains = chains.getFilterChains();

        // The guard goes in before any user can log in, and comes out after none can.
        var files = new PasswordFiles(Path.of(secrets));
        var login = new LoginFilter(files, () -> Optional.ofNullable(logins));
        var guard = new RequestGuard(audit, datastore, models::getGlobalContext);
        var guarded = new LinkedHashMap<String, NamedFilterList>();
        formerChains.forEach((pattern, filters) -> {
            var extended = new SimpleNamedFilterList(pattern, new ArrayList<>(filters));
            extended.add(0, login);
            extended.add(guard);
            guarded.put(pattern, extended);
        });
        chains.setFilterChains(guarded);
        security.setRealm(new LoginRealm());
        // By hand, so that it is there only while the guard is, and the app host waits for no component.
        announced = context.registerService(AccessControlState.class, new Enforced(files), null);
    }

    @Deactivate
    void close() {
        announced.unregister();
        security.setRealms(formerRealms);
        chains.setFilterChains(formerChains);
    }
}
