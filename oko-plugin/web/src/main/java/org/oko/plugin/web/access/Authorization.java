package org.oko.plugin.web.access;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Optional;
import org.eclipse.jdt.annotation.Nullable;

/** What the header of this name holds. */
sealed interface Authorization {
    record Basic(String name, String password) implements Authorization {
    }

    record Bearer(String token) implements Authorization {
    }

    /** Empty if there is no header, or none that we can read. */
    static Optional<Authorization> parse(@Nullable String header) {
        String[] words = header == null ? new String[0] : header.strip().split(" +");
        if (words.length >= 2 && words[0].equalsIgnoreCase("Bearer")) {
            return Optional.of(new Bearer(words[1]));
        }
        if (words.length < 2 || !words[0].equalsIgnoreCase("Basic")) {
            return Optional.empty();
        }
        try {
            String[] login = new String(Base64.getMimeDecoder().decode(words[1]), StandardCharsets.UTF_8).split(":", 2);
            return login.length == 2 ? Optional.of(new Basic(login[0], login[1])) : Optional.empty();
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
