package org.oko.sets.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.http.message.BasicHeader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.oko.packet.IpAddress;
import org.oko.packet.list.AddressList;
import org.oko.sets.Publisher;
import org.oko.sets.model.Feed;
import org.oko.sets.model.Targets;

class FetcherTest {
    private static final byte[] LINE = "192.0.2.1\n".getBytes(StandardCharsets.UTF_8);

    private final Publisher publisher = new Publisher();
    private Path folder;
    private Duration patience = Duration.ofMinutes(1);
    private Consumer<IpAddress> check = Targets::check;

    @BeforeEach
    void makeFolder(@TempDir Path temporary) throws IOException {
        folder = Files.createDirectory(temporary.resolve("feeds"));
    }

    @AfterEach
    void stop() {
        publisher.close();
    }

    private AddressList fetch(String url, String file) {
        return new Fetcher(new FileSource(folder), new HttpSource(patience, check), 1 << 20)
            .fetch(new Feed(url, file, 3600, 0, 0, 50, 200));
    }

    private void refused(HttpHandler answer, String cause) {
        publisher.serve(answer);
        assertThatThrownBy(() -> fetch(publisher.url("/hush"), null)).hasMessageContaining(cause)
            .hasMessageNotContaining("hush");
    }

    private static HttpHandler redirecting(String to) {
        return exchange -> {
            exchange.getResponseHeaders().add("Location", to);
            Publisher.send(exchange, exchange.getRequestURI().getPath().equals("/moved") ? 200 : 302, "192.0.2.1");
        };
    }

    @Test
    void theAddressThatANameResolvesToIsCheckedBeforeAnyRequest() {
        List<IpAddress> checked = new ArrayList<>();
        check = address -> {
            checked.add(address);
            throw new IllegalArgumentException("not there");
        };
        assertThatThrownBy(() -> fetch(publisher.url("/").replace("127.0.0.1", "localhost"), null))
            .hasMessage("not there");
        assertThatThrownBy(() -> fetch(publisher.url("/"), null)).hasMessage("not there");
        assertThat(checked).hasSize(2).contains(IpAddress.parse("127.0.0.1"));
        assertThat(publisher.asked).isEmpty();
    }

    @Test
    void aRedirectIsFollowedOnlyWithinItsServer() throws IOException {
        publisher.serve(redirecting("/moved"));
        assertThat(fetch(publisher.url("/"), null).entries()).isOne();
        try (Publisher other = new Publisher()) {
            refused(redirecting(other.url("/hush").replace("127.0.0.1", "localhost")), "another host");
            refused(redirecting(other.url("/hush")), "another port");
            assertThat(other.asked).isEmpty();
        }
        refused(redirecting("/hush"), "more than 5 times");
        refused(redirecting("a hush"), "does not say where");
    }

    @Test
    void aRedirectMayLeadToTlsAndNeverAwayFromIt() throws IOException {
        URI plain = URI.create("http://feed.example/a");
        URI secure = URI.create("https://feed.example/a");
        assertThat(HttpSource.redirect(plain, new BasicHeader("Location", secure.toString()))).isEqualTo(secure);
        assertThatThrownBy(() -> HttpSource.redirect(secure, new BasicHeader("Location", plain.toString())))
            .hasMessageContaining("another port or protocol");
    }

    @Test
    void aLoginInTheUrlIsSentAndAGzippedAnswerIsRead() {
        publisher.serve(exchange -> {
            exchange.getResponseHeaders().add("Content-Encoding", "gzip");
            boolean known = "Basic YTpiQGM=".equals(exchange.getRequestHeaders().getFirst("Authorization"));
            exchange.sendResponseHeaders(known ? 200 : 401, 0);
            try (OutputStream out = new GZIPOutputStream(exchange.getResponseBody())) {
                out.write(LINE);
            }
        });
        assertThat(fetch(publisher.url("/").replace("//", "//a:b%40c@"), null).entries()).isOne();
    }

    @Test
    void aListThatIsCutShortEndlessOrStalledIsRefused() {
        refused(exchange -> {
            exchange.sendResponseHeaders(200, 2 * LINE.length);
            exchange.getResponseBody().write(LINE);
            exchange.getResponseBody().flush();
            throw new IOException("the server drops the connection");
        }, "cut short");
        refused(exchange -> {
            exchange.sendResponseHeaders(200, 0);
            try (OutputStream out = new GZIPOutputStream(exchange.getResponseBody())) {
                for (int line = 0; line < 1_000_000; line++) {
                    out.write(LINE);
                }
            }
        }, "larger than 1 MiB unpacked");
        patience = Duration.ofSeconds(1);
        refused(exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(LINE);
            exchange.getResponseBody().flush();
        }, "did not arrive within 1 s");
    }

    @Test
    void onlyRegularFilesOfTheFolderAreRead() throws IOException {
        Files.write(folder.resolveSibling("outside"), LINE);
        Files.write(Files.createDirectory(folder.resolve("lists")).resolve("a"), LINE);
        Files.createSymbolicLink(folder.resolve("latest"), Path.of("lists/a"));
        Files.createSymbolicLink(folder.resolve("out"), Path.of("../outside"));
        Files.createSymbolicLink(folder.resolve("up"), Path.of(".."));
        assertThat(fetch(null, "latest").entries()).isOne();
        assertThatThrownBy(() -> fetch(null, "out")).hasMessageContaining("leads out of the feed folder");
        assertThatThrownBy(() -> fetch(null, "up/outside")).hasMessageContaining("leads out of the feed folder");
        assertThatThrownBy(() -> fetch(null, "../outside")).hasMessageContaining("within the feed folder");
        assertThatThrownBy(() -> fetch(null, "lists")).hasMessageContaining("not a regular file");
        assertThatThrownBy(() -> fetch(null, "b")).hasMessageContaining("no file b in the feed folder " + folder);
    }

    @Test
    void aFeedThatFailsIsTriedSoonAndThenLessOftenUpToItsRefreshTime() {
        Feed hourly = new Feed(null, "a", 3600, 0, 0, 50, 200);
        assertThat(IntStream.of(0, 1, 2, 3, 9, 1000).mapToLong(failures -> Feeds.pause(hourly, failures).toSeconds()))
            .containsExactly(3600L, 15L, 30L, 60L, 3600L, 3600L);
    }
}
