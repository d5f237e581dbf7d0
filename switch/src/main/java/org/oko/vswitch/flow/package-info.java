/**
 * The switch's rules as values, which the agent keeps and a datapath runs. It imports only {@code org.oko.pipeline}.
 */
package org.oko.vswitch.flow;
