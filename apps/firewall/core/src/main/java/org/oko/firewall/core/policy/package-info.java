/** Policies as immutable values: reading, checking, evaluating and comparing them. Imports only lib and Jackson. */
package org.oko.firewall.core.policy;
