/** A bare controller, for driving a switch from tests and benchmarks without OpenDaylight. */
package org.oko.vswitch.client;
