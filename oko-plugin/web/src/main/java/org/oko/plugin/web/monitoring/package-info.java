/** The health and metrics routes. Imports the plugin's API and AAA's web server. */
package org.oko.plugin.web.monitoring;
