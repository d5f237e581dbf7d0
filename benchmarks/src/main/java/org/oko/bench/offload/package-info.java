/** A tenant's programs in the switch, beside the same source as a process of the tenant. */
package org.oko.bench.offload;
