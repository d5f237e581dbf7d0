/** Finds the platform's own alarms on this node's switches, through the plugin's API as any app would. */
package org.oko.plugin.events.watch;
