package org.oko.tenants.api;

/** A failure on the operator's side, in words that are fit for a tenant. */
final class UnavailableException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    UnavailableException(String message, Throwable cause) {
        super(message, cause);
    }
}
