/** The firewall without a controller. Imports only lib, so the offline command runs the very code that ODL does. */
package org.oko.firewall.core;
