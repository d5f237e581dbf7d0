/** The named sets on the app host: uploads, RPCs, state, alarms and commands. It uses only the plugin's public API. */
package org.oko.sets;
