/**
 * What an app needs from the controller: the switches that this node owns, the other nodes, the datastore, events,
 * metrics and the audit log. Imports only {@code lib} and MD-SAL's API, never OpenFlow types.
 */
package org.oko.plugin.api;
