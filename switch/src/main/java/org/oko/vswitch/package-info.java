/**
 * An OpenFlow 1.3 switch that speaks the Oko dialect and its extensions. It may import the libraries, and nothing of
 * the controller.
 */
package org.oko.vswitch;
