/**
 * The event service, and the app that sends what it hears. Imports the host and the plugin's API, and knows no other
 * app.
 */
package org.oko.plugin.events;
