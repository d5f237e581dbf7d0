/**
 * Stores config of any size without ever making a large commit: large nodes go to the bulk store in pieces, and a small
 * commit names them. It works on MD-SAL's trees, and imports nothing else of the host.
 */
package org.oko.plugin.host.store;
