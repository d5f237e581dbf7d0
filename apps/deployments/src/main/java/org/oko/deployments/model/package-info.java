/** The YANG model's data as immutable records, with the JSON names of its nodes. Imports no OpenDaylight type. */
package org.oko.deployments.model;
