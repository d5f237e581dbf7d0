/** The six types of map, on the Java heap. They allocate only while they grow. */
package org.oko.bpf.map;
