/**
 * Runs apps: it turns their YANG into records, keeps their stages, and serves their queries, state and metrics. It uses
 * only the plugin's public API and MD-SAL's DOM services, and knows no app.
 */
package org.oko.plugin.host;
