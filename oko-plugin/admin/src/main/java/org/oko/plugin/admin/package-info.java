/** The operator's view of the plugin: switches, pipelines, maps and overrides. It runs on the host, as an app does. */
package org.oko.plugin.admin;
