package org.oko.tenants.api;

/** The input of an RPC that needs only to know the tenant. */
public record Caller(String tenant) { }
