/** Answers a tenant's RPCs. Nothing here may tell one tenant of another, or of the operator. */
package org.oko.tenants.api;
