/** Runs apps on the real host in a unit test: no Karaf, and switches that run their bytecode in this process. */
package org.oko.plugin.testkit;
