/**
 * Real Linux hosts in network namespaces around a switch, with no route out. Needs root. The demo, the tests and the
 * benchmarks use this module; the controller and the switch never do.
 */
package org.oko.lab;
