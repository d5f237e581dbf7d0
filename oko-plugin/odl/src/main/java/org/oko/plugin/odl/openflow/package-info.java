/** For the way that openflowplugin 0.20.1 takes switches up. */
package org.oko.plugin.odl.openflow;
