/** Real Linux hosts in network namespaces around a switch, with no route out. Needs root. */
package org.oko.tools.lab;
