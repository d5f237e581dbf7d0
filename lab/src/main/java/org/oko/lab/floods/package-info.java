/** Floods of every vector, and the packets of the honest clients that they resemble. */
package org.oko.lab.floods;
