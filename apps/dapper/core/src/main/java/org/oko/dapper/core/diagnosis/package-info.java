/** From records to verdicts, as pure functions and plain accumulators. Imports {@code program}. */
package org.oko.dapper.core.diagnosis;
