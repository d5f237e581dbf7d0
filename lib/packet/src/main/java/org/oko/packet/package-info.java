/** Addresses, packet headers and capture files. Imports only the JDK and the libraries that decompress captures. */
package org.oko.packet;
