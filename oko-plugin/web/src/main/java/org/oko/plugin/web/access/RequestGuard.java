package org.oko.plugin.web.access;

import static org.oko.plugin.odl.restconf.Refusal.refuse;

import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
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
import org.oko.plugin.odl.restconf.RpcInputErrors;

/** Applies roles, cross-site protection and limits to a logged-in user's request, and audits each change. */
final class RequestGuard extends AbstractFilter {
    private static final int MAX_BODY_BYTES = 48 << 20;
    private static final int MAX_DEPTH = 64;
    private static final int MAX_BYTES_AT_ONCE = 2 * MAX_BODY_BYTES + (16 << 20);
    private static final int AUDITED_BYTES = 1000;

    private final Semaphore room = new Semaphore(MAX_BYTES_AT_ONCE);
    private final Audit audit;
    private final Datastore datastore;

    RequestGuard(Audit audit, Datastore datastore) {
        this.audit = audit;
        this.datastore = datastore;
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
        } else if (AccessRules.safeMethod(method)) {
            chain.doFilter(request, response);
        } else if (AccessRules.crossSite(request.getHeader("Sec-Fetch-Site"), request.getHeader("Origin"),
                request.getHeader("Host"))) {
            refuse(response, 403, "access-denied", "Requests from another site's pages are refused");
        } else if (request.getContentLengthLong() > MAX_BODY_BYTES) {
            refuseAsTooBig(response);
        } else {
            boolean chunked = request.getHeader("Transfer-Encoding") != null;
            int reserved = chunked ? MAX_BODY_BYTES : Math.max(0, request.getContentLength());
            if (!reserve(reserved)) {
                response.setHeader("Retry-After", "1");
                refuse(response, 429, "resource-denied", "Too many large requests at once; try again");
                return;
            }
            try {
                passWithBody(user, request, response, chain);
            } finally {
                room.release(reserved);
            }
        }
    }

    private boolean reserve(int bytes) {
        try {
            return room.tryAcquire(bytes, 2, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private void passWithBody(String user, HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        byte[] body = request.getInputStream().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            refuseAsTooBig(response);
            return;
        }
        var buffered = new BufferedRequest(request, body);
        String type = request.getContentType();
        boolean xml = type != null && type.contains("xml");
        if ((xml ? Nesting.ofXml(buffered.body()) : Nesting.ofJson(buffered.body())) > MAX_DEPTH) {
            refuse(response, 400, "too-big", "The body nests deeper than " + MAX_DEPTH + " levels");
            return;
        }
        String what = request.getMethod() + " " + request.getRequestURI() + " from " + request.getRemoteAddr();
        boolean changes = AccessRules.changes(request.getMethod(), request.getRequestURI());
        HttpServletResponse answer = changes ? new DurableAnswer(response, datastore::barrier) : response;
        try {
            if (request.getRequestURI().startsWith("/rests/operations/")) {
                RpcInputErrors.pass(buffered, answer, chain);
            } else {
                DeleteAsPatch.pass(buffered, answer, chain);
            }
        } finally {
            if (changes) {
                String excerpt = buffered.excerpt(AUDITED_BYTES);
                Runnable record = () -> audit.record(user, what + " -> " + response.getStatus() + " " + excerpt);
                if (request.isAsyncStarted()) {
                    request.getAsyncContext().addListener(new OnComplete(record));
                } else {
                    record.run();
                }
            }
        }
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
