package org.oko.plugin.web.access;

import static org.oko.plugin.odl.restconf.Refusal.refuse;

import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import javax.servlet.AsyncEvent;
import javax.servlet.AsyncListener;
import javax.servlet.FilterChain;
import javax.servlet.ServletException;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.shiro.SecurityUtils;
import org.apache.shiro.web.servlet.AbstractFilter;
import org.apache.shiro.web.util.WebUtils;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.Datastore;
import org.oko.plugin.odl.restconf.BufferedRequest;
import org.oko.plugin.odl.restconf.DeleteAsPatch;
import org.oko.plugin.odl.restconf.DurableAnswer;
import org.oko.plugin.odl.restconf.NamedMismatch;
import org.oko.plugin.odl.restconf.RpcInputErrors;
import org.opendaylight.yangtools.yang.model.api.EffectiveModelContext;

/** Applies roles, cross-site protection and limits to a logged-in user's request, and audits each change. */
final class RequestGuard extends AbstractFilter {
    private static final int MAX_BODY_BYTES = 48 << 20;
    private static final int MAX_DEPTH = 64;

    /** Of Jetty's 200 threads, half are out of the viewers' reach. */
    private final Room viewers = new Room(96, 32, MAX_BODY_BYTES);
    private final Room administrators = new Room(Integer.MAX_VALUE, Integer.MAX_VALUE, 112 << 20);
    private final Audit audit;
    private final Datastore datastore;
    private final Supplier<EffectiveModelContext> models;

    RequestGuard(Audit audit, Datastore datastore, Supplier<EffectiveModelContext> models) {
        this.audit = audit;
        this.datastore = datastore;
        this.models = models;
    }

    @Override
    public void doFilter(ServletRequest anyRequest, ServletResponse anyResponse, FilterChain chain)
            throws IOException, ServletException {
        HttpServletRequest request = WebUtils.toHttp(anyRequest);
        HttpServletResponse response = WebUtils.toHttp(anyResponse);
        String user = String.valueOf(SecurityUtils.getSubject().getPrincipal());
        String method = request.getMethod();
        response.setHeader("X-Content-Type-Options", "nosniff");
        response.setHeader("X-Frame-Options", "DENY");

        if (AccessRules.readOnlyUser(user) && !AccessRules.viewerMay(method, request.getRequestURI())) {
            refuse(response, 403, "access-denied", "This needs an administrator, and " + user + " is read-only");
        } else if (!AccessRules.safeMethod(method) && AccessRules.crossSite(request.getHeader("Sec-Fetch-Site"),
                request.getHeader("Origin"), request.getHeader("Host"))) {
            refuse(response, 403, "access-denied", "Requests from another site's pages are refused");
        } else if (request.getContentLengthLong() > MAX_BODY_BYTES) {
            refuseAsTooBig(response);
        } else {
            admit(user, request, response, chain);
        }
    }

    private void admit(String user, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Optional<Room.Stay> entered = (AccessRules.readOnlyUser(user) ? viewers : administrators).enter(user);
        if (entered.isEmpty()) {
            refuseForNow(response, "Read-only users have too many requests in progress; try again");
            return;
        }
        try (Room.Stay stay = entered.get()) {
            if (AccessRules.safeMethod(request.getMethod())) {
                chain.doFilter(request, response);
                return;
            }
            Optional<byte[]> body = stay.read(request.getInputStream(), MAX_BODY_BYTES);
            if (body.isEmpty()) {
                refuseForNow(response, "Too many large requests at once; try again");
            } else if (body.get().length > MAX_BODY_BYTES) {
                refuseAsTooBig(response);
            } else {
                passWithBody(user, new BufferedRequest(request, body.get()), response, chain);
            }
        }
    }

    private void passWithBody(String user, BufferedRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        String type = request.getContentType();
        boolean xml = type != null && type.contains("xml");
        if ((xml ? Nesting.ofXml(request.body()) : Nesting.ofJson(request.body())) > MAX_DEPTH) {
            refuse(response, 400, "too-big", "The body nests deeper than " + MAX_DEPTH + " levels");
            return;
        }
        String what = request.getMethod() + " " + request.getRequestURI() + " from " + request.getRemoteAddr();
        boolean changes = AccessRules.changes(request.getMethod(), request.getRequestURI());
        HttpServletResponse answer =
            new NamedMismatch(request, changes ? new DurableAnswer(response, datastore::barrier) : response, models);
        try {
            if (request.getRequestURI().startsWith("/rests/operations/")) {
                RpcInputErrors.pass(request, answer, chain);
            } else {
                DeleteAsPatch.pass(request, answer, chain);
            }
        } finally {
            if (changes) {
                String excerpt = Excerpt.of(request.getRequestURI(), request.body());
                Runnable record = () -> audit.record(user, what + " -> " + response.getStatus() + " " + excerpt);
                if (request.isAsyncStarted()) {
                    request.getAsyncContext().addListener(new OnComplete(record));
                } else {
                    record.run();
                }
            }
        }
    }

    private static void refuseForNow(HttpServletResponse response, String why) throws IOException {
        response.setHeader("Retry-After", "1");
        refuse(response, 429, "resource-denied", why);
    }

    private static void refuseAsTooBig(HttpServletResponse response) throws IOException {
        refuse(response, 413, "too-big", "The body is larger than " + (MAX_BODY_BYTES >> 20) + " MiB");
    }

    /** RESTCONF answers after the filter has returned. Errors and timeouts end in completion too. */
    private record OnComplete(Runnable action) implements AsyncListener {
        @Override
        public void onComplete(AsyncEvent event) {
            action.run();
        }

        @Override
        public void onTimeout(AsyncEvent event) {
            // Completion follows.
        }

        @Override
        public void onError(AsyncEvent event) {
            // Completion follows.
        }

        @Override
        public void onStartAsync(AsyncEvent event) {
            event.getAsyncContext().addListener(this);
        }
    }
}
