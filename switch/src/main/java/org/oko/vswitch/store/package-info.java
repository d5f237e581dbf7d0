/** Files that survive a crash and a full disk. It imports nothing of the switch. */
package org.oko.vswitch.store;
