/**
 * The life of each switch on this node: probing it, carrying out the reconciler's plans, maps and subscriptions. Talks
 * to switches only through {@link org.oko.plugin.openflow.SwitchConnection}, so it also runs without OpenDaylight.
 */
package org.oko.plugin.impl.session;
