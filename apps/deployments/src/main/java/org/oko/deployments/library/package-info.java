/** The program library: what goes in is compiled and verified first. Imports no OpenDaylight type. */
package org.oko.deployments.library;
