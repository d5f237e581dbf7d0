/** Sends notices: the formats, and a queue for each receiver. A URL never leaves this package but on the wire. */
package org.oko.plugin.events.sink;
