/** Live data from the switches: pipelines, map contents and pushes. Imports no OpenDaylight type. */
package org.oko.plugin.northbound.inspect;
