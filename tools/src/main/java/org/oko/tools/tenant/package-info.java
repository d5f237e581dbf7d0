/** {@code oko tenant}: a client of the RPCs of the module {@code oko-tenant}. */
package org.oko.tools.tenant;
