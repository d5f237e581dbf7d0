/** Tenants, their quotas and what they have stored, as values. It knows nothing of OpenDaylight. */
package org.oko.tenants.model;
