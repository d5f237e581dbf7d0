package org.oko.plugin.events.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Supplier;
import com.google.common.base.Suppliers;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;

/** Posts JSON. Redirects are not followed, and the answer's body is not read. */
final class HttpPoster {
    private static final int TOO_MANY_REQUESTS = 429;

    /** Made on first use, as it takes a thread and loads the trust store. It ends once nothing refers to it. */
    private final Supplier<HttpClient> client = Suppliers.memoize(() ->
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Outlet.TIMEOUT).build());

    void post(URI url, String json) throws Undelivered, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(url).timeout(Outlet.TIMEOUT)
            .header("Content-Type", "application/json").POST(HttpRequest.BodyPublishers.ofString(json));
        if (url.getUserInfo() != null) {
            request.header("Authorization",
                "Basic " + Base64.getEncoder().encodeToString(url.getUserInfo().getBytes(UTF_8)));
        }
        try {
            // Closing the body unread means that a receiver which never ends its answer holds nothing up.
            HttpResponse<InputStream> response =
                client.get().send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
            response.body().close();
            int status = response.statusCode();
            if (status / 100 != 2) {
                throw new Undelivered("status " + status, status >= 500 || status == TOO_MANY_REQUESTS);
            }
        } catch (IOException e) {
            throw Undelivered.because(e);
        }
    }
}
