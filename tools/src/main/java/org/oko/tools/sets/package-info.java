/** {@code oko set}: reads lists of addresses, and uploads them to a controller's named sets. */
package org.oko.tools.sets;
