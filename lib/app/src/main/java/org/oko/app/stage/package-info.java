/** The loop that keeps an app's stage on each switch. It has no thread and no clock of its own. */
package org.oko.app.stage;
