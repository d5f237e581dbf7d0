/** Addresses, packet headers and capture files. Imports only the JDK. */
package org.oko.packet;
