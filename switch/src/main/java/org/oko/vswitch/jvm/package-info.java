/** The datapath that runs in this process, on any {@link org.oko.vswitch.jvm.PortGroup}. */
package org.oko.vswitch.jvm;
