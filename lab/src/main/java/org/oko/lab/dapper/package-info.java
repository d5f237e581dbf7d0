/** TCP traffic with known limits, simulated or between real hosts. */
package org.oko.lab.dapper;
