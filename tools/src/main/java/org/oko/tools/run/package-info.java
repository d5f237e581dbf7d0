/** Starts, stops and talks to the controller, the sidecar and switches as separate processes. Imports no ODL. */
package org.oko.tools.run;
