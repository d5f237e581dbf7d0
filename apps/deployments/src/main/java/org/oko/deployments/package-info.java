/** Users' own programs: the library, and their deployments on switches. It shares the YANG module with the plugin. */
package org.oko.deployments;
