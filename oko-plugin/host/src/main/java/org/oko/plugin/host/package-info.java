/**
 * Runs apps: it turns their YANG into records, keeps their stages, and serves their queries, state and metrics. It uses
 * only the plugin's public API, MD-SAL's DOM services and the work-arounds for those, and knows no app.
 */
package org.oko.plugin.host;
