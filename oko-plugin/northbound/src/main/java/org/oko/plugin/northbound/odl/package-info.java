/** The thin edge: MD-SAL's datastores, RPCs and notifications on one side, this module's records on the other. */
package org.oko.plugin.northbound.odl;
