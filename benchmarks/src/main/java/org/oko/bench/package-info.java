/** {@code oko bench}: speed and memory targets, each as a ratio to a peer measured in the same run. */
package org.oko.bench;
