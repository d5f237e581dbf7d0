package org.oko.pipeline;

/** The stages of the one pipeline, in the order in which a packet meets them. */
public enum Stage {
    ANTI_DDOS, FIREWALL, DEPLOYMENTS, DAPPER, FORWARDING;

    /** How many tables a stage may use: {@link Rule#table()} is below this. */
    public static final int TABLES = 8;
}
