/** Questions about flows, their answers, and how the answers of several nodes combine. */
package org.oko.dapper.core.query;
