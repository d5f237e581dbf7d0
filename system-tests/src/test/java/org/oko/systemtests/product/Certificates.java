package org.oko.systemtests.product;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.oko.tools.run.Child;
import org.oko.tools.run.Installation;

/** A folder for {@code --tls}, made by the script in the manual. */
record Certificates(Path folder) {
    static Certificates make(Path where, String address) throws IOException {
        String manual = Files.readString(Installation.root().resolve("docs/security.md"));
        String script = manual.split("```sh\n")[1].split("```")[0];
        Child.check("env", "-C", Files.createDirectory(where).toString(), "ADDRESS=" + address,
            "PATH=" + System.getProperty("java.home") + "/bin:" + System.getenv("PATH"), "sh", "-ec", script);
        return new Certificates(where.resolve("tls"));
    }

    /** Whether OpenSSL completes a handshake on a node's cluster port with this certificate, or with none if empty. */
    boolean joins(String address, String name) {
        var command = new ArrayList<>(List.of("openssl", "s_client", "-connect", address + ":2550"));
        if (!name.isEmpty()) {
            command.addAll(List.of("-cert", folder + "/" + name + ".pem", "-key", folder + "/" + name + ".key"));
        }
        return Child.start(command).send("").finish(Duration.ofMinutes(1)).ok();
    }
}
