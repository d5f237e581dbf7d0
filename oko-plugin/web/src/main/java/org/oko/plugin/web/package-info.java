/** Health and metrics routes, and access control for all of the controller's HTTP. Imports the plugin's API and AAA. */
package org.oko.plugin.web;
