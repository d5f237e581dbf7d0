package org.oko.plugin.web.access;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.shiro.authc.AuthenticationInfo;
import org.apache.shiro.authc.AuthenticationToken;
import org.apache.shiro.authc.SimpleAuthenticationInfo;
import org.apache.shiro.authc.UnknownAccountException;
import org.apache.shiro.authc.UsernamePasswordToken;
import org.apache.shiro.realm.AuthenticatingRealm;

/** A user is a file {@code NAME.password} in one folder. It is read at each login, so a change counts at once. */
final class PasswordFileRealm extends AuthenticatingRealm {
    private final Path folder;

    PasswordFileRealm(Path folder) {
        this.folder = folder;
    }

    @Override
    protected AuthenticationInfo doGetAuthenticationInfo(AuthenticationToken token) {
        // Only the servlet filter gives a host. RESTCONF's second port and Jolokia log in without one, and since
        // they bypass the request guard they stay closed to everyone.
        if (!(token instanceof UsernamePasswordToken login) || login.getHost() == null
                || login.getUsername() == null || !login.getUsername().matches("[a-z0-9][a-z0-9._-]{0,63}")) {
            throw new UnknownAccountException();
        }
        String password;
        try {
            password = Files.readString(folder.resolve(login.getUsername() + ".password"))
                .replace("\uFEFF", "").strip();
        } catch (IOException e) {
            throw new UnknownAccountException(e);
        }
        if (password.isEmpty()) {
            throw new UnknownAccountException();
        }
        return new SimpleAuthenticationInfo(login.getUsername(), password, "oko");
    }
}
