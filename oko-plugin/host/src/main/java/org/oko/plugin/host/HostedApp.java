package org.oko.plugin.host;

/** The base of an app's OSGi component. When the component stops, the app closes and its rules stay in force. */
public abstract class HostedApp {
    protected final App app;

    protected HostedApp(App app) {
        this.app = app;
    }

    /** Declarative Services calls a method of this name. */
    public final void deactivate() {
        app.close();
    }
}
