/** What the upstream routers can be asked to drop, and how the BGP speaker is told. Imports model and pattern. */
package org.oko.antiddos.core.bgp;
