/** The services that every app shares and that have nothing to do with switches: datastore, metrics and audit log. */
package org.oko.plugin.impl.services;
