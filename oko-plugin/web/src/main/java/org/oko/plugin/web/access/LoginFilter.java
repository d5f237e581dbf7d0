package org.oko.plugin.web.access;

import static org.oko.plugin.odl.restconf.Refusal.refuse;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Optional;
import java.util.function.Supplier;
import javax.servlet.FilterChain;
import javax.servlet.ServletException;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.shiro.SecurityUtils;
import org.apache.shiro.subject.support.DefaultSubjectContext;
import org.apache.shiro.web.servlet.AbstractFilter;
import org.apache.shiro.web.util.WebUtils;
import org.oko.plugin.api.Logins;
import org.oko.plugin.api.User;

/**
 * Finds out who sent a request, before AAA's filters, which then challenge whoever is still unknown. It turns tenants
 * away itself, because those filters would answer some paths in ways of their own.
 */
final class LoginFilter extends AbstractFilter {
    private static final String CALLER = LoginFilter.class.getName();

    private final PasswordFiles files;
    private final Supplier<Optional<Logins>> stored;

    /** The stored users cannot be asked yet. */
    private static final class NotReady extends Exception {
        private static final long serialVersionUID = 1L;
    }

    LoginFilter(PasswordFiles files, Supplier<Optional<Logins>> stored) {
        this.files = files;
        this.stored = stored;
    }

    static Optional<User> caller(ServletRequest request) {
        return Optional.ofNullable((User) request.getAttribute(CALLER));
    }

    @Override
    public void doFilter(ServletRequest anyRequest, ServletResponse anyResponse, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = WebUtils.toHttp(anyRequest);
        HttpServletResponse response = WebUtils.toHttp(anyResponse);
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setHeader("X-Frame-Options", "DENY");
        User user;
        try {
            user = identify(request).orElse(null);
        } catch (Logins.Busy e) {
            RequestGuard.refuseForNow(response, e.getMessage());
            return;
        } catch (NotReady e) {
            response.setHeader("Retry-After", "1");
            refuse(response, 503, "resource-denied", "The controller has not read its users yet");
            return;
        }
        if (user != null) {
            if (user.role() == User.Role.TENANT
                    && !AccessRules.tenantMay(request.getMethod(), request.getRequestURI(), request.getQueryString())) {
                RequestGuard.refuseTenant(response);
                return;
            }
            request.setAttribute(CALLER, user);
            request.setAttribute(DefaultSubjectContext.SESSION_CREATION_ENABLED, false);
            SecurityUtils.getSubject().login(new LoginRealm.Checked(user.name()));
        }
        chain.doFilter(request, response);
    }

    /** A name that has a password file is that file's user, whatever the datastore says. */
    private Optional<User> identify(HttpServletRequest request) throws Logins.Busy, NotReady {
        return switch (Authorization.parse(request.getHeader("Authorization")).orElse(null)) {
            case null -> Optional.empty();
            case Authorization.Bearer bearer ->
                logins().byToken(bearer.token()).filter(user -> files.password(user.name()).isEmpty());
            case Authorization.Basic basic -> {
                Optional<String> filed = files.password(basic.name());
                yield filed.isEmpty() ? logins().byPassword(basic.name(), basic.password(), request.getRemoteAddr())
                    : filed.filter(password -> MessageDigest.isEqual(basic.password().getBytes(StandardCharsets.UTF_8),
                        password.getBytes(StandardCharsets.UTF_8))).map(right -> PasswordFiles.user(basic.name()));
            }
        };
    }

    private Logins logins() throws NotReady {
        return stored.get().filter(Logins::ready).orElseThrow(NotReady::new);
    }
}
