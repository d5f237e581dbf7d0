/** Keeps deployments on the switches, rolls them out, and reports their state. Imports no OpenDaylight type. */
package org.oko.deployments.deploy;
