/** {@code oko report}, which fetches what the controller has made. */
package org.oko.tools.report;
