/** Logins, roles, limits and the audit for all of the controller's HTTP. Imports the plugin's API and AAA. */
package org.oko.plugin.web.access;
