/** The one interface between the agent and whatever moves packets. It knows nothing of OpenFlow's bytes. */
package org.oko.vswitch.datapath;
