package org.oko.sets.feed;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.NoRouteToHostException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Base64;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import org.apache.http.ConnectionClosedException;
import org.apache.http.Header;
import org.apache.http.HttpResponse;
import org.apache.http.TruncatedChunkException;
import org.apache.http.client.methods.HttpGet;
import org.apache.http.client.utils.URIUtils;
import org.apache.http.config.ConnectionConfig;
import org.apache.http.config.MessageConstraints;
import org.apache.http.impl.client.CloseableHttpClient;
import org.apache.http.impl.client.HttpClients;
import org.eclipse.jdt.annotation.Nullable;
import org.oko.packet.IpAddress;

/**
 * Fetches a URL within a time limit. It uses Apache's client because that connects to the very addresses which its
 * resolver returns, so a name cannot pass the check with one address and be connected to at another.
 *
 * @param check refuses an address by an {@link IllegalArgumentException}
 */
record HttpSource(Duration patience, Consumer<IpAddress> check) {
    private static final int MAX_REDIRECTS = 5;
    private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);
    private static final ConnectionConfig SMALL_HEADERS = ConnectionConfig.custom().setMessageConstraints(
        MessageConstraints.custom().setMaxLineLength(16_384).setMaxHeaderCount(200).build()).build();

    interface BodyReader<T> {
        T read(InputStream body) throws IOException;
    }

    <T> T get(URI url, BodyReader<T> reader) throws IOException {
        long deadline = System.nanoTime() + patience.toNanos();
        try (CloseableHttpClient client = HttpClients.custom().setDnsResolver(this::resolve).setUserAgent("oko")
                .setDefaultConnectionConfig(SMALL_HEADERS).disableRedirectHandling().disableAutomaticRetries()
                .disableCookieManagement().build()) {
            URI next = url;
            for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
                HttpGet request = request(next, url.getUserInfo());
                CompletableFuture<Void> timer = new CompletableFuture<>();
                timer.orTimeout(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)
                    .whenComplete((done, late) -> request.abort());
                try {
                    HttpResponse response = client.execute(request);
                    if (!REDIRECTS.contains(response.getStatusLine().getStatusCode())) {
                        return reader.read(body(response));
                    }
                    next = redirect(next, response.getFirstHeader("Location"));
                } catch (IOException e) {
                    throw timer.isDone() ? new FeedException("the list did not arrive within " + patience.toSeconds()
                        + " s") : explain(e, url.getHost());
                } finally {
                    timer.complete(null);
                }
            }
            throw new FeedException("the server redirects more than " + MAX_REDIRECTS + " times");
        }
    }

    private InetAddress[] resolve(String host) throws UnknownHostException {
        InetAddress[] addresses = InetAddress.getAllByName(host);
        for (InetAddress address : addresses) {
            check.accept(IpAddress.of(address.getAddress()));
        }
        return addresses;
    }

    private static HttpGet request(URI url, @Nullable String login) {
        HttpGet request = new HttpGet(url);
        if (login != null) {
            request.setHeader("Authorization",
                "Basic " + Base64.getEncoder().encodeToString(login.getBytes(StandardCharsets.UTF_8)));
        }
        return request;
    }

    private static InputStream body(HttpResponse response) throws IOException {
        int status = response.getStatusLine().getStatusCode();
        if (status != 200) {
            throw new FeedException("the server answered with status " + status);
        }
        return new FilterInputStream(response.getEntity().getContent()) {
            @Override
            public void close() {
                // Closing would read to the end, however far that is. The request is aborted instead.
            }
        };
    }

    /** Where a redirect may lead: the same server, or from its plain port to its TLS port. */
    static URI redirect(URI from, @Nullable Header location) throws FeedException {
        URI to;
        try {
            to = URIUtils.resolve(from, new URI(location == null ? " " : location.getValue()));
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw new FeedException("the server redirects, and does not say where in a valid form");
        }
        if (!from.getHost().equalsIgnoreCase(to.getHost())) {
            throw new FeedException("the server redirects to another host: give that host's URL if you trust it");
        }
        boolean same = from.getScheme().equalsIgnoreCase(to.getScheme()) && port(from) == port(to);
        if (!same && !(port(from) == 80 && port(to) == 443 && "https".equalsIgnoreCase(to.getScheme()))) {
            throw new FeedException("the server redirects to another port or protocol");
        }
        return to;
    }

    private static int port(URI url) {
        return url.getPort() >= 0 ? url.getPort() : "https".equalsIgnoreCase(url.getScheme()) ? 443 : 80;
    }

    /** The client's own messages quote what the server sent. */
    private static FeedException explain(IOException failure, String host) {
        return failure instanceof FeedException ours ? ours : new FeedException(switch (failure) {
            case UnknownHostException e -> "the name " + host + " cannot be resolved";
            case ConnectException e -> host + " does not take the connection";
            case NoRouteToHostException e -> "there is no route to " + host;
            case SSLException e -> "TLS with " + host + " failed: its certificate may be untrusted or for another name";
            case ConnectionClosedException e -> "the list was cut short";
            case TruncatedChunkException e -> "the list was cut short";
            default -> "the exchange with " + host + " failed (" + failure.getClass().getSimpleName() + ")";
        });
    }
}
