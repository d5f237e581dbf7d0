/** {@code oko switch}: runs the switch, or talks to one that runs on this machine. */
package org.oko.vswitch.cli;
