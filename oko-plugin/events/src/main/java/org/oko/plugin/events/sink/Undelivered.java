package org.oko.plugin.events.sink;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.net.ConnectException;
import java.net.PortUnreachableException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLException;

/** Why an attempt failed, in words of ours. It has no cause, since the JDK's messages may quote the URL or the peer. */
final class Undelivered extends Exception {
    private static final long serialVersionUID = 1;

    private final boolean worthRepeating;

    Undelivered(String why, boolean worthRepeating) {
        super(why);
        this.worthRepeating = worthRepeating;
    }

    static Undelivered because(IOException failure) {
        for (Throwable cause : Throwables.getCausalChain(failure)) {
            if (cause instanceof UnknownHostException || cause instanceof UnresolvedAddressException) {
                return new Undelivered("its host name is not known", true);
            } else if (cause instanceof CertificateException) {
                return new Undelivered("its certificate is not trusted, or is for another host", true);
            }
        }
        if (failure instanceof HttpTimeoutException || failure instanceof SocketTimeoutException) {
            return new Undelivered("no answer in " + Outlet.TIMEOUT.toSeconds() + " seconds", true);
        } else if (failure instanceof ConnectException || failure instanceof PortUnreachableException) {
            return new Undelivered("nothing can be reached at its address", true);
        }
        return new Undelivered(failure instanceof SSLException ? "TLS failed" : "the connection broke", true);
    }

    boolean worthRepeating() {
        return worthRepeating;
    }
}
