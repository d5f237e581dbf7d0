/**
 * What the switch holds: rules, programs and maps, kept in step with the datapath and with the state directory. Nothing
 * here is thread-safe; the agent's lock guards it all.
 */
package org.oko.vswitch.state;
