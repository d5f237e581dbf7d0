/** The tenants app on the host. It may import its other packages, the host and the administration. */
package org.oko.tenants;
