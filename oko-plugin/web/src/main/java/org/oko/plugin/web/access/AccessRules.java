package org.oko.plugin.web.access;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.eclipse.jdt.annotation.Nullable;

/** Who may ask what. Paths are as they were sent, with their percent-encoding. */
final class AccessRules {
    private static final Pattern READ_RPC =
        Pattern.compile("/rests/operations/oko(-[a-z-]+)?(:|%3[aA])(get|list|search)-[a-z0-9-]+");
    /** The rest of the datastore holds AAA's keys and the passwords of key stores. */
    private static final Pattern VIEWABLE = Pattern.compile("/(oko|whoami|metrics|openapi|\\.well-known)(/.*)?"
        + "|/rests(/|/yang-library-version|/(operations|modules|streams)(/.*)?)?"
        + "|/rests/data/(oko(-[a-z-]+)?|opendaylight-inventory|network-topology|ietf-yang-library"
        + "|ietf-restconf-monitoring)(:|%3[aA]).*");
    /** The URLs of feeds and sinks hold keys. These modules show only their state. */
    private static final Pattern SECRET_CONFIG =
        Pattern.compile("/rests/data/oko-(sets|events)(:|%3[aA])(?!\\1-state(/|$)).*");
    /** So do those of anti-DDoS's webhooks. The rest of its config is read part by part, by plainly spelled names. */
    private static final Pattern WEBHOOKS = Pattern.compile(
        "/rests/data/oko-anti-ddos(:|%3[aA])(?!anti-ddos-state(/|$)|anti-ddos/(?!webhook)[a-z-]+([=/]|$)).*");
    /** The users have hashes, and the bulk store holds pieces of any config, secret or not. */
    private static final Pattern CLOSED_MODULES =
        Pattern.compile("/rests/(data|operations)/oko-(users|bulk)(:|%3[aA]).*");
    private static final Pattern TENANT_PAGE = Pattern.compile("/whoami/|/oko(/([a-z0-9-]+\\.[a-z0-9]+)?)?");
    private static final Pattern TENANT_RPC = Pattern.compile("/rests/operations/oko-tenant:[a-z][a-z0-9-]*");
    private static final Pattern DOT_SEGMENT = Pattern.compile("(?i)/(\\.|%2e){1,2}(/|;|$)");

    private AccessRules() {
    }

    static boolean safeMethod(String method) {
        return List.of("GET", "HEAD", "OPTIONS").contains(method);
    }

    static boolean changes(String method, String path) {
        return !safeMethod(method) && !(method.equals("POST") && READ_RPC.matcher(path).matches());
    }

    static boolean viewerMay(String method, String path) {
        return !changes(method, path) && VIEWABLE.matcher(path).matches() && !SECRET_CONFIG.matcher(path).matches()
            && !WEBHOOKS.matcher(path).matches() && !CLOSED_MODULES.matcher(path).matches()
            && !DOT_SEGMENT.matcher(path).find();
    }

    /** Each of the few things has one spelling. */
    static boolean tenantMay(String method, String path, @Nullable String query) {
        return switch (method) {
            case "GET", "HEAD" -> TENANT_PAGE.matcher(path).matches();
            case "POST" -> query == null && TENANT_RPC.matcher(path).matches();
            default -> false;
        };
    }

    /** Whether a browser sent the request for a page of another origin. Other clients send neither header. */
    static boolean crossSite(@Nullable String fetchSite, @Nullable String origin, @Nullable String host) {
        if (fetchSite != null) {
            return !fetchSite.equals("same-origin") && !fetchSite.equals("none");
        }
        return origin != null && !origin.toLowerCase(Locale.ROOT).replaceFirst("^https?://", "").equalsIgnoreCase(host);
    }
}
