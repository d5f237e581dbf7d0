/** Serves the dashboard's files. The pages get all their data from RESTCONF, so this imports no other Oko module. */
package org.oko.dashboard;
