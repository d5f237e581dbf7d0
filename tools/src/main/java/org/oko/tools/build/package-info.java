/** Turns a built checkout into the packages that users install. */
package org.oko.tools.build;
