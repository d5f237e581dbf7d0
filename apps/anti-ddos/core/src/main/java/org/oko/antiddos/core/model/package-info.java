/** Settings, mitigations, attacks and events as plain values. Times are milliseconds since the epoch. */
package org.oko.antiddos.core.model;
