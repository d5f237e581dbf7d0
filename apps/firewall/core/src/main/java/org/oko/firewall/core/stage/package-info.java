/** From a policy to the rules, programs and settings of the firewall's stage. Pure; imports policy and lib. */
package org.oko.firewall.core.stage;
