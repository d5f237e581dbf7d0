package org.oko.plugin.web.access;

import org.apache.shiro.authc.AuthenticationInfo;
import org.apache.shiro.authc.AuthenticationToken;
import org.apache.shiro.authc.SimpleAuthenticationInfo;
import org.apache.shiro.authc.UnknownAccountException;
import org.apache.shiro.realm.Realm;

/**
 * Lets in those whom the {@link LoginFilter} has checked, and nobody else. RESTCONF's second port and Jolokia ask Shiro
 * themselves, and since they bypass the roles they stay closed to everyone.
 */
final class LoginRealm implements Realm {
    record Checked(String getPrincipal) implements AuthenticationToken {
        @Override
        public Object getCredentials() {
            return "";
        }
    }

    @Override
    public String getName() {
        return "oko";
    }

    @Override
    public boolean supports(AuthenticationToken token) {
        return true;
    }

    @Override
    public AuthenticationInfo getAuthenticationInfo(AuthenticationToken token) {
        if (!(token instanceof Checked)) {
            throw new UnknownAccountException();
        }
        return new SimpleAuthenticationInfo(token.getPrincipal(), token.getCredentials(), getName());
    }
}
