/** The plugin's southbound half in the booted distribution: other switches, faults and the cluster. */
package org.oko.systemtests.plugin;
