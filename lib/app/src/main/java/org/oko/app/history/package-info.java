/** What an app keeps on its node's disk. */
package org.oko.app.history;
