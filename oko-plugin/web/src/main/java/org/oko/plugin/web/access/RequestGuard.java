package org.oko.plugin.web.access;

import static org.oko.plugin.odl.restconf.Refusal.refuse;

import java.io.IOException;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.servlet.AsyncEvent;
import javax.servlet.AsyncListener;
import javax.servlet.FilterChain;
import javax.servlet.ServletException;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.shiro.web.servlet.AbstractFilter;
import org.apache.shiro.web.util.WebUtils;
import org.oko.plugin.api.Audit;
import org.oko.plugin.api.Datastore;
import org.oko.plugin.api.User;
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
    private static final Pattern JSON_TYPE = Pattern.compile("(?i)application/(yang-data\\+)?json\\s*(;.*)?");

    /** Of Jetty's 200 threads, viewers can hold 96, tenants 64 and passwords that wait to be checked 16. */
    private final Room viewers = new Room(96, 32, MAX_BODY_BYTES);
    private final Room administrators = new Room(Integer.MAX_VALUE, Integer.MAX_VALUE, 112 << 20);
    private final TenantRooms tenants = new TenantRooms(System::nanoTime);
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
        User user = LoginFilter.caller(request).orElse(null);
        String method = request.getMethod();

        if (user == null) {
            response.setHeader("WWW-Authenticate", "Basic realm=\"Oko\"");
            refuse(response, 401, "access-denied", "This needs a login");
        } else if (user.role() == User.Role.VIEWER && !AccessRules.viewerMay(method, request.getRequestURI())) {
            refuse(response, 403, "access-denied",
                "This needs an administrator, and " + user.name() + " is read-only");
        } else if (!AccessRules.safeMethod(method) && AccessRules.crossSite(request.getHeader("Sec-Fetch-Site"),
                request.getHeader("Origin"), request.getHeader("Host"))) {
            refuse(response, 403, "access-denied", "Requests from another site's pages are refused");
        } else if (request.getContentLengthLong() > maxBody(user)) {
            refuseAsTooBig(user, response);
        } else if (user.role() == User.Role.TENANT) {
            admitTenant(user, request, response, chain);
        } else {
            admit(user, request, response, chain);
        }
    }

    private void admit(User user, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        Optional<Room.Stay> entered = (user.role() == User.Role.VIEWER ? viewers : administrators).enter(user.name());
        if (entered.isEmpty()) {
            refuseForNow(response, "Read-only users have too many requests in progress; try again");
            return;
        }
        try (Room.Stay stay = entered.get()) {
            pass(user, stay, request, response, chain);
        }
    }

    /** A tenant keeps its place until it has its answer, since each RPC under way has a thread of the app's. */
    private void admitTenant(User user, HttpServletRequest request, HttpServletResponse response,
            FilterChain chain) throws IOException, ServletException {
        TenantRooms.Visit visit;
        try {
            visit = tenants.enter(user.tenant());
        } catch (TenantRooms.Full e) {
            refuseForNow(response, e.getMessage());
            return;
        }
        try {
            pass(user, visit.own(), request, response, chain);
        } finally {
            whenAnswered(request, visit::end);
        }
    }

    private void pass(User user, Room.Stay stay, HttpServletRequest request, HttpServletResponse response,
            FilterChain chain) throws IOException, ServletException {
        if (AccessRules.safeMethod(request.getMethod())) {
            chain.doFilter(request, response);
            return;
        }
        Optional<byte[]> body = stay.read(request.getInputStream(), maxBody(user));
        if (body.isEmpty()) {
            refuseForNow(response, "Too many large requests at once; try again");
        } else if (body.get().length > maxBody(user)) {
            refuseAsTooBig(user, response);
        } else if (user.role() == User.Role.TENANT) {
            passAsTenant(user, new BufferedRequest(request, body.get()), response, chain);
        } else {
            passWithBody(user, new BufferedRequest(request, body.get()), response, chain);
        }
    }

    private void passAsTenant(User user, BufferedRequest request, HttpServletResponse response,
            FilterChain chain) throws IOException, ServletException {
        String type = request.getContentType();
        if (request.body().length > 0 && type != null && !JSON_TYPE.matcher(type).matches()) {
            refuse(response, 415, "invalid-value",
                "A tenant sends JSON, not XML or a form: use Content-Type application/yang-data+json");
            return;
        }
        byte[] input;
        try {
            input = TenantInput.of(user.tenant(), request.body()).orElse(null);
        } catch (IllegalArgumentException e) {
            refuse(response, 400, "malformed-message", e.getMessage());
            return;
        }
        if (input == null) {
            refuseTenant(response);
        } else {
            passWithBody(user, new BufferedRequest(new JsonRequest(request, input.length), input), response, chain);
        }
    }

    private void passWithBody(User user, BufferedRequest request, HttpServletResponse response, FilterChain chain)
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
                Audit log = user.role() == User.Role.TENANT ? audit.ofTenants() : audit;
                whenAnswered(request,
                    () -> log.record(user.name(), what + " -> " + response.getStatus() + " " + excerpt));
            }
        }
    }

    private static void whenAnswered(HttpServletRequest request, Runnable action) {
        if (request.isAsyncStarted()) {
            request.getAsyncContext().addListener(new OnComplete(action));
        } else {
            action.run();
        }
    }

    private static int maxBody(User user) {
        return user.role() == User.Role.TENANT ? TenantRooms.MAX_BODY_BYTES : MAX_BODY_BYTES;
    }

    /** The one answer to all that is not a tenant's own, so that it learns nothing from it. */
    static void refuseTenant(HttpServletResponse response) throws IOException {
        refuse(response, 403, "access-denied", "A tenant's user may only call the RPCs of oko-tenant, for its tenant");
    }

    static void refuseForNow(HttpServletResponse response, String why) throws IOException {
        response.setHeader("Retry-After", "1");
        refuse(response, 429, "resource-denied", why);
    }

    private static void refuseAsTooBig(User user, HttpServletResponse response) throws IOException {
        refuse(response, 413, "too-big", "The body is larger than " + (maxBody(user) >> 20) + " MiB");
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
