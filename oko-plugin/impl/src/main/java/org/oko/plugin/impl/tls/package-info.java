/** Exported only so that OpenDaylight's actor system can load it by name. It imports nothing of Oko. */
package org.oko.plugin.impl.tls;
