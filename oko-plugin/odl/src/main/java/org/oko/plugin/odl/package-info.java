/**
 * The work-arounds for OpenDaylight. Each class names the upstream fault that it is for, and can go with that fault.
 * Imports nothing of Oko's.
 */
package org.oko.plugin.odl;
