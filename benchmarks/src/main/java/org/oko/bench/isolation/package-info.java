/** {@code oko bench isolation}: tenants that share one core of the kernel datapath. */
package org.oko.bench.isolation;
