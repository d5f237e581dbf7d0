package org.oko.tools.config;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.oko.cli.BadInputException;
import org.oko.tools.run.Installation;
import org.oko.tools.run.Restconf;
import org.oko.tools.run.Secrets;
import org.oko.tools.run.StateOption;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Which controller a command is for, as a picocli mixin: the one of a state folder, or any by its URL. */
public final class ControllerOptions {
    @Mixin
    private final StateOption state = new StateOption();

    @Option(names = "--url", paramLabel = "URL",
        description = "A controller elsewhere, such as https://oko.example.org:8181. Default: $OKO_URL.")
    private String url;

    @Option(names = "--user", paramLabel = "NAME", description = "With --url: who logs in. Default: admin.")
    private String user = Secrets.ADMIN;

    @Option(names = "--password-file", paramLabel = "FILE",
        description = "With --url: holds the password. Default: the variable OKO_PASSWORD holds it.")
    private Path passwordFile;

    @Option(names = "--token-file", paramLabel = "FILE",
        description = "With --url: holds a token, in place of user and password. Default: the variable OKO_TOKEN.")
    private Path tokenFile;

    @Option(names = "--ca-file", paramLabel = "FILE",
        description = "With --url: the certificates to trust, in PEM form. Default: those that Java trusts.")
    private Path caFile;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec command;

    ConfigRpcs connect() throws IOException {
        return new RestconfRpcs(restconf());
    }

    public Restconf restconf() throws IOException {
        if (url == null && !given("--state")) {
            url = Installation.environment("OKO_URL").orElse(null);
        }
        for (String option : url == null ? List.of("--user", "--password-file", "--token-file", "--ca-file")
                : List.of("--state")) {
            if (given(option)) {
                throw new BadInputException(option + (url == null ? " needs --url" : " does not go with --url"));
            }
        }
        return url == null ? state.runningController().restconf() : remote();
    }

    private boolean given(String option) {
        return command.commandLine().getParseResult().hasMatchedOption(option);
    }

    private Restconf remote() throws IOException {
        URI base = base();
        var client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10));
        if (base.getScheme().equals("http")) {
            if (caFile != null) {
                throw new BadInputException("--ca-file needs a URL with https");
            }
            if (!base.getHost().matches("localhost|127(\\.\\d+){3}|\\[::1]")) {
                command.commandLine().getErr().println("warning: over http, the password and secrets are readable");
            }
        } else if (caFile != null) {
            client.sslContext(trusting(caFile));
        }
        Optional<String> token = tokenFile != null ? Optional.of(ConfigFile.text(tokenFile))
            : Installation.environment("OKO_TOKEN").filter(any -> !given("--user") && passwordFile == null);
        if (token.isPresent()) {
            if (!token.get().strip().matches("[!-~]+")) {
                throw new BadInputException("a token is one word, as 'oko user token' prints it");
            }
            return new Restconf(client.build(), base.toString(), "", token.get().strip());
        }
        String password = passwordFile != null ? ConfigFile.text(passwordFile).strip()
            : Installation.environment("OKO_PASSWORD").orElseThrow(() ->
                new BadInputException("a URL, by --url or OKO_URL, needs a login: give --password-file, or set "
                    + "OKO_PASSWORD or OKO_TOKEN"));
        return new Restconf(client.build(), base.toString(), user, password);
    }

    /** No message quotes the URL, which may hold a password. */
    private URI base() {
        if (url.contains("@")) {
            throw new BadInputException("--url takes no user or password: give --user and --password-file");
        }
        try {
            URI base = new URI(url.strip().replaceFirst("(?<!/)(/rests|/oko)?/*$", ""));
            if (base.getHost() != null && base.getPort() <= 0xffff && base.toString().matches("https?://[^?#]*")) {
                return base;
            }
        } catch (URISyntaxException e) {
            throw new BadInputException("--url is no URL: " + e.getReason(), e);
        }
        throw new BadInputException("--url has the form https://HOST:8181");
    }

    private static SSLContext trusting(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                store.setCertificateEntry("ca-" + store.size(), certificate);
            }
            if (store.size() == 0) {
                throw new BadInputException(file + " holds no certificate");
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new BadInputException(file + " holds no certificate in PEM form: " + e.getMessage(), e);
        }
    }
}
