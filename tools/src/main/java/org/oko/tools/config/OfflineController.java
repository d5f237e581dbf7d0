package org.oko.tools.config;

/**
 * The apps on an empty datastore in this process, as a {@link java.util.ServiceLoader} service. It lives in a class
 * loader of its own, so that no other command has OpenDaylight on its class path.
 */
public interface OfflineController extends ConfigRpcs, AutoCloseable {
    @Override
    void close();
}
