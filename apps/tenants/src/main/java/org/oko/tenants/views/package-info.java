/**
 * Shows a tenant its own part of what anti-DDoS, the firewall and Dapper have recorded. It asks them through their
 * RPCs, and copies leaves only by name, so that a leaf which they add later stays the operator's.
 */
package org.oko.tenants.views;
