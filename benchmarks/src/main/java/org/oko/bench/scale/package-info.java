/** How the controller's time and heap grow with the number of switches. */
package org.oko.bench.scale;
