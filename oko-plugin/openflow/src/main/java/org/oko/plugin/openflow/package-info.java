/**
 * The edge to an unmodified openflowplugin: the Oko port, its OpenFlowJava codecs, and who owns which switch. The rest
 * of the plugin sees only {@link org.oko.plugin.openflow.Southbound} and
 * {@link org.oko.plugin.openflow.SwitchConnection}.
 */
package org.oko.plugin.openflow;
