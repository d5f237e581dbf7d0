package org.oko.antiddos.core.model;

import org.eclipse.jdt.annotation.Nullable;

/**
 * An attack, with what this node's samples say of it.
 *
 * @param victim the address that got most of it, or null without samples
 * @param frameBytes the mean length of its frames, or 0 without samples
 */
public record Flood(Attack attack, @Nullable String victim, double frameBytes) {
}
