package org.oko.plugin.northbound.model;

import com.fasterxml.jackson.annotation.JsonProperty;

/** How far a deployment has come on a switch, from best to worst. */
public enum Status {
    @JsonProperty("active") ACTIVE,
    @JsonProperty("pending") PENDING,
    @JsonProperty("failed") FAILED
}
