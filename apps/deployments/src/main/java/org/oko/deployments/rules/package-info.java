/** Pure translation of deployments into pipeline intent, and the checks of a config. Imports no OpenDaylight type. */
package org.oko.deployments.rules;
