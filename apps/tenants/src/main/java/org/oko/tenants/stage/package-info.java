/** Makes each tenant's stage and keeps it on the switches. It may import the model and the host. */
package org.oko.tenants.stage;
