package org.oko.plugin.web.access;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.oko.plugin.api.User;

/** Users that are a file {@code NAME.password} in one folder. It is read at each login, so a change counts at once. */
record PasswordFiles(Path folder) {
    private static final Pattern NAME = Pattern.compile("[a-z0-9][a-z0-9._-]{0,63}");
    private static final String SUFFIX = ".password";

    /** The name gives the role. */
    static User user(String name) {
        boolean viewer = name.equals("viewer") || name.startsWith("viewer-");
        return new User(name, viewer ? User.Role.VIEWER : User.Role.ADMINISTRATOR, null);
    }

    /** Empty if there is no such user. */
    Optional<String> password(String name) {
        if (!NAME.matcher(name).matches()) {
            return Optional.empty();
        }
        try {
            return Optional.of(Files.readString(folder.resolve(name + SUFFIX)).replace("\uFEFF", "").strip())
                .filter(password -> !password.isEmpty());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    List<User> users() {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> String.valueOf(file.getFileName())).filter(file -> file.endsWith(SUFFIX))
                .map(file -> file.substring(0, file.length() - SUFFIX.length()))
                .filter(name -> password(name).isPresent()).sorted().map(PasswordFiles::user).toList();
        } catch (NoSuchFileException e) {
            return List.of();
        } catch (IOException e) {
            throw new UncheckedIOException("the folder of password files cannot be listed: " + e, e);
        }
    }
}
