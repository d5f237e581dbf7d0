/** {@code oko firewall-replay}. It runs outside the controller, which has no command-line library. */
package org.oko.firewall.cli;
