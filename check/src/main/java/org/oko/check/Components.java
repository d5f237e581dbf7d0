package org.oko.check;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Constructor;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.Attributes;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.oko.cli.FailedException;
import org.oko.compiler.client.CompilerClient;
import org.oko.plugin.events.EventService;
import org.oko.plugin.host.HostedApp;
import org.oko.plugin.testkit.TestNode;
import org.w3c.dom.Element;
import org.xml.sax.SAXException;

/** Starts the apps of the class path from their OSGi descriptions, so that one from elsewhere needs nothing more. */
final class Components {
    private Components() {
    }

    /** An app's constructor may ask for the host, the state of access control, the compiler and other apps. */
    static void start(TestNode node, CompilerClient compiler) {
        EventService events = new EventService();
        List<Object> services = new ArrayList<>(List.of(node.host, node.host.accessControl(), compiler, events));
        List<Constructor<?>> waiting = constructors(Thread.currentThread().getContextClassLoader());
        while (!waiting.isEmpty()) {
            Constructor<?> next = waiting.stream().filter(app -> arguments(app, services).isPresent()).findFirst()
                .orElseThrow(() -> new FailedException(waiting.getFirst() + " needs what only a controller has"));
            waiting.remove(next);
            try {
                services.add(node.run((HostedApp) next.newInstance(arguments(next, services).orElseThrow())));
            } catch (ReflectiveOperationException e) {
                throw new FailedException(next.getName() + " does not start: " + e.getCause(), e);
            }
        }
        // A sink's filter is checked against these.
        node.events.declared().forEach(events::declare);
    }

    private static Optional<Object[]> arguments(Constructor<?> app, List<Object> services) {
        return Optional.of(Stream.of(app.getParameterTypes())
                .flatMap(type -> services.stream().filter(type::isInstance).limit(1)).toArray())
            .filter(found -> found.length == app.getParameterCount());
    }

    private static List<Constructor<?>> constructors(ClassLoader loader) {
        List<Constructor<?>> found = new ArrayList<>();
        try {
            for (String description : descriptions(loader)) {
                Element component;
                try (InputStream in = loader.getResourceAsStream(description)) {
                    component = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(in)
                        .getDocumentElement();
                }
                Class<?> type = Class.forName(
                    ((Element) component.getElementsByTagName("implementation").item(0)).getAttribute("class"), false,
                    loader);
                int parameters = Integer.parseInt("0" + component.getAttribute("init"));
                if (HostedApp.class.isAssignableFrom(type)) {
                    Stream.of(type.getConstructors()).filter(each -> each.getParameterCount() == parameters).limit(1)
                        .forEach(found::add);
                }
            }
            return found;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (ParserConfigurationException | SAXException | ClassNotFoundException | NoClassDefFoundError e) {
            throw new FailedException("an app cannot be loaded; give --app for each jar that it needs: " + e, e);
        }
    }

    /** Of the bundles that use the host. */
    private static Set<String> descriptions(ClassLoader loader) throws IOException {
        Set<String> names = new TreeSet<>();
        for (URL url : Collections.list(loader.getResources("META-INF/MANIFEST.MF"))) {
            try (InputStream in = url.openStream()) {
                Attributes headers = new Manifest(in).getMainAttributes();
                String components = headers.getValue("Service-Component");
                String imports = String.valueOf(headers.getValue("Import-Package"));
                if (components != null && imports.contains(HostedApp.class.getPackageName())) {
                    names.addAll(List.of(components.split("\\s*,\\s*")));
                }
            }
        }
        return names;
    }
}
