/** Reports for people, as one HTML file without scripts or references to anything outside it. */
package org.oko.dapper.core.report;
