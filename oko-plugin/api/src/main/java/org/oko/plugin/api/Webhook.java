package org.oko.plugin.api;

import java.net.URI;
import java.net.URISyntaxException;
import org.opendaylight.yangtools.concepts.Registration;

/** Posts from this node to one URL, in order, with the queue, the retries and the metrics of any other sink. */
public interface Webhook extends Registration {
    void post(String json);

    /** How many posts were given up. */
    long lost();

    /** Refuses anything but an HTTP or HTTPS URL, without quoting it. */
    static URI parse(String name, String url) {
        String problem = "";
        try {
            URI uri = new URI(url.strip());
            if (uri.getHost() != null && uri.getPort() <= 0xffff
                    && ("http".equalsIgnoreCase(uri.getScheme()) || "https".equalsIgnoreCase(uri.getScheme()))) {
                return uri;
            }
        } catch (URISyntaxException e) {
            problem = ": " + e.getReason() + " at index " + e.getIndex();
        }
        throw new IllegalArgumentException("'" + name + "' needs an http or https URL with a host" + problem);
    }
}
